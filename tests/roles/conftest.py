from tests.provision.conftest import node  # noqa: F401
