"""Python runs this in each process that a test starts.

Looking for cycles among the objects of torch and transformers would take a third of such a process's time,
while they are imported and again as it ends.
"""

import atexit
import gc

gc.set_threshold(50_000)
atexit.register(gc.freeze)
