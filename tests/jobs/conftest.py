import pytest


@pytest.fixture(params=["local", pytest.param("cluster", marks=pytest.mark.cluster)])
def either(request):
    """The command on each engine in turn."""
    return request.getfixturevalue("mrctl" if request.param == "local" else "on_cluster")
