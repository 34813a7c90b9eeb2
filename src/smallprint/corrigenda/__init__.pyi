# The public names. Each is imported on first use.

from .acts import Act as Act
from .acts import Provision as Provision
from .acts import read_act as read_act
from .akoma_ntoso import Conversion as Conversion
from .akoma_ntoso import convert as convert
from .analysing import analyse as analyse
from .analysing.results import Analysis as Analysis
from .applying import Application as Application
from .applying import WrongActError as WrongActError
from .applying import apply as apply
from .classifying.training import Training as Training
from .classifying.training import train as train
from .drafting import Draft as Draft
from .drafting import draft as draft
from .parsing import parse as parse
from .parsing import parse_bytes as parse_bytes
from .parsing import parse_text as parse_text
from .results import Change as Change
from .results import CorrectedAct as CorrectedAct
from .results import Correction as Correction
from .results import Corrigendum as Corrigendum
from .results import Journal as Journal
from .results import Location as Location
from .results import Place as Place
from .results import Step as Step
