# The public names. Each is imported on first use.

from . import corrigenda as corrigenda
from . import tags as tags
from .api import compare as compare
from .api import project as project
from .api import review as review
from .api import review_all as review_all
from .batch import review_batch as review_batch
from .comparing.results import ComparedLink as ComparedLink
from .comparing.results import Comparison as Comparison
from .comparing.results import Difference as Difference
from .comparing.results import Version as Version
from .document import Clause as Clause
from .document import Document as Document
from .document import Sentence as Sentence
from .errors import Failure as Failure
from .errors import ModelError as ModelError
from .errors import NoTextError as NoTextError
from .errors import ReadError as ReadError
from .errors import SmallprintError as SmallprintError
from .i18n import report_language as report_language
from .pipeline.results import Finding as Finding
from .pipeline.results import Review as Review
from .pipeline.results import ReviewedClause as ReviewedClause
from .pipeline.results import ReviewedSentence as ReviewedSentence
from .pipeline.results import Unusual as Unusual
from .pipeline.standard import OwnStandard as OwnStandard
from .pipeline.standard import read_standard as read_standard
from .projecting.results import DoubtfulLink as DoubtfulLink
from .projecting.results import ProjectedSentence as ProjectedSentence
from .projecting.results import Projection as Projection
from .projecting.results import Unplaced as Unplaced
from .readers import read as read
from .readers import read_bytes as read_bytes
from .readers import read_text as read_text
from .taxonomy.topics import Topic as Topic
from .training.api import cross_validate as cross_validate
from .training.api import evaluate as evaluate
from .training.api import train as train

__version__: str
