import os

from hypothesis import HealthCheck, settings

# No deadline, since the first example pays for compilation.
_SHARED = {"deadline": None, "database": None, "suppress_health_check": [HealthCheck.too_slow]}
settings.register_profile("seeded", max_examples=60, derandomize=True, **_SHARED)
settings.register_profile("thorough", max_examples=1000, derandomize=False, **_SHARED)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))
