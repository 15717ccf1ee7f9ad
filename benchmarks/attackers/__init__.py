"""How strong are the attacks, and what gets past a defence that they aim at?"""
