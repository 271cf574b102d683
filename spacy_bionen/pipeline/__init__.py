"""The components: what reads and writes a Doc."""

from ..threads import use_one_thread_after_fork
from .extensions import install_extensions

install_extensions()
use_one_thread_after_fork()
