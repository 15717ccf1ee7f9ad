"""From texts and their variants to token ids.

Most tokenizers cut a text before each space, and then tokenise each chunk by itself. So `chunks`
tokenises each distinct chunk once, and `spliced` puts the ids of a variant together from those.
`tokenizer` decides where that is exact, checks it as it goes, and uses strings elsewhere.
"""

from skadvtext.models._torch.tokens.chunks import without_surrogates
from skadvtext.models._torch.tokens.encoded import Encoded
from skadvtext.models._torch.tokens.tokenizer import Tokens
