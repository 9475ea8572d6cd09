import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(scope="module")
def one_thread():
    """Fit as the workflows do. Small fits are also far slower on several busy cores."""
    import sklearn.ensemble  # noqa: F401  Only libraries that are already loaded can be limited.

    with threadpool_limits(1):
        yield
