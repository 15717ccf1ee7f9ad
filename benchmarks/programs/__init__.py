"""How well do the detectors catch programs' attacks?"""
