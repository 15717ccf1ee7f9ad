"""Does the guard stop what people send?"""
