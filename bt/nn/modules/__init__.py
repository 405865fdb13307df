"""The layers, by topic."""

from bt.nn.modules.activation import *
from bt.nn.modules.adaptive import *
from bt.nn.modules.attention import *
from bt.nn.modules.batchnorm import *
from bt.nn.modules.channelshuffle import *
from bt.nn.modules.container import *
from bt.nn.modules.conv import *
from bt.nn.modules.distance import *
from bt.nn.modules.dropout import *
from bt.nn.modules.flatten import *
from bt.nn.modules.fold import *
from bt.nn.modules.instancenorm import *
from bt.nn.modules.linear import *
from bt.nn.modules.loss import *
from bt.nn.modules.module import *
from bt.nn.modules.normalization import *
from bt.nn.modules.padding import *
from bt.nn.modules.pixelshuffle import *
from bt.nn.modules.pooling import *
from bt.nn.modules.rnn import *
from bt.nn.modules.sparse import *
from bt.nn.modules.transformer import *
from bt.nn.modules.upsampling import *

__all__ = [name for name, value in globals().items() if isinstance(value, type) and not name.startswith("_")]
