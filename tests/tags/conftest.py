"""Users of the test's own, so that each starts with no tags and no other test's blobs."""

from dataclasses import replace

import pytest

from mrctl.storage.tags.catalog import open_tags
from mrctl.storage.webhdfs import WebHdfs
from mrctl_cluster import registry
from tests.conftest import Mrctl
from tests.jobs.support import fresh_name
from tests.tags.support import User


@pytest.fixture
def new_user(session, tmp_path, tmp_path_factory):
    """Makes a name in HDFS with a private home. It has no login, and so runs no jobs."""
    cluster, homes = session.cluster, []
    admin = WebHdfs(cluster.namenode_http, "hdfs", session.http)

    def make():
        name = fresh_name()
        homes.append(f"/user/{name}")
        admin.mkdir(homes[-1], 0o700)
        admin._call("PUT", homes[-1], "SETOWNER", owner=name)
        state = tmp_path_factory.mktemp("state")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MRCTL_HOME", str(state))
            registry.save(replace(cluster, user=name))
            registry.use(cluster.name)
        return User(
            name, Mrctl(state, tmp_path), open_tags(WebHdfs(cluster.namenode_http, name, session.http))
        )

    yield make
    for home in homes:
        admin.delete(home)


@pytest.fixture(params=["local", pytest.param("hdfs", marks=pytest.mark.cluster)])
def user(request, mrctl):
    """On each store in turn."""
    return (
        request.getfixturevalue("new_user")() if request.param == "hdfs" else User("", mrctl, open_tags(None))
    )
