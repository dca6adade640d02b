"""Not gensim: what `import gensim` gives after `sawe.install_as_gensim()`."""

import sys
from functools import partial

from sawe.stand_in import Importer, attribute

__version__ = "4.4.0"
__getattr__ = partial(attribute, "gensim")

if __name__ == "gensim":  # and not a tool that walks sawe's own packages
    sys.meta_path.insert(0, Importer())
