import pytest
import testinfra


@pytest.fixture
def node(lab, cluster):
    """testinfra's view of a provisioned host, by name."""
    return lambda name: testinfra.get_host(f"ssh://{name}", ssh_config=str(lab.ssh_config), controlpersist=0)
