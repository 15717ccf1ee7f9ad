"""Do we match the papers?"""
