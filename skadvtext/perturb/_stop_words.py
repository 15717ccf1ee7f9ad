"""The English words that the published attacks leave alone.

They are the words of NLTK's list. scikit-learn's is no substitute: it also has "never",
"serious" and "empty", which carry meaning.
"""

_PRONOUNS = """i me my myself we our ours ourselves you your yours yourself yourselves he him his
himself she her hers herself it its itself they them their theirs themselves what which who
whom this that these those"""
_AUXILIARIES = """am is are was were be been being have has had having do does did doing can will
should"""
_DETERMINERS = "a an the all any both each few more most other some such no own same"
_CONNECTIVES = """and but if or because as until while nor so than of at by for with about against
between into through during before after above below to from up down in out on off over under"""
_ADVERBS = "again further then once here there when where why how not only too very just now"
_CLITICS = "s t d ll m o re ve y ma ain"
_NEGATED = """aren couldn didn doesn don hadn hasn haven isn mightn mustn needn shan shouldn wasn
weren won wouldn"""
_CONTRACTIONS = """i'd i'll i'm i've we'd we'll we're we've you'd you'll you're you've he'd he'll
he's she'd she'll she's it'd it'll it's they'd they'll they're they've that'll should've"""

_GROUPS = (_PRONOUNS, _AUXILIARIES, _DETERMINERS, _CONNECTIVES, _ADVERBS, _CLITICS, _CONTRACTIONS)

ENGLISH_STOP_WORDS = frozenset(
    [word for group in _GROUPS for word in group.split()]
    + [stem + ending for stem in _NEGATED.split() for ending in ("", "'t")]
)
