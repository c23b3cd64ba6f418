# `example` and `test` set up all that they need on Debian 12, as root or as a user with sudo.
PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
AS_ROOT := $(if $(SUDO),sudo --preserve-env --set-home)
APT := $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300

LAB_PACKAGES := debootstrap iproute2 openssh-client socat systemd-container util-linux
JOB_PACKAGES := bzip2 gawk gcc libc6-dev locales perl php-cli procps r-base-core ruby zstd
PACKAGES := $(LAB_PACKAGES) $(JOB_PACKAGES) chromium fonts-dejavu-core

.PHONY: example test test-long test-faults lint benchmark packages

example: .venv/.installed
	@$(BIN)/mrctl run --local --mapper examples/wordcount/mapper.py --reducer examples/wordcount/reducer.py --input examples/wordcount/text

# The lab's hosts are containers, which takes root.
test: packages .venv/.installed-dev
	$(AS_ROOT) env PYTHONDONTWRITEBYTECODE=1 $(BIN)/pytest -m 'not long' $(PYTEST_ARGS)

test-long: PACKAGES += docker.io vagrant
test-long: packages .venv/.installed-dev
	$(AS_ROOT) env PYTHONDONTWRITEBYTECODE=1 $(BIN)/pytest -m long $(PYTEST_ARGS)

test-faults: packages .venv/.installed-dev
	$(AS_ROOT) env PYTHONDONTWRITEBYTECODE=1 $(BIN)/pytest tests/faults $(PYTEST_ARGS)

benchmark: PACKAGES += dict-gcide time
benchmark: packages .venv/.installed-dev
	$(AS_ROOT) $(BIN)/python -m benchmarks $(BENCHMARK_ARGS)

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	PATH="$(CURDIR)/$(BIN):$$PATH" ANSIBLE_LIBRARY=playbooks/library ANSIBLE_FILTER_PLUGINS=playbooks/filter_plugins \
		ANSIBLE_ROLES_PATH="$(CURDIR)/playbooks/roles" \
		ansible-lint --offline playbooks inventories

# The lab reads its mirror from apt's lists, so they are refreshed even when nothing is missing.
packages:
	$(APT) update || echo "Some of apt's sources did not answer; going on with the others." >&2
	$(APT) install -y --no-install-recommends --no-upgrade $(PACKAGES)

$(BIN)/pip:
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { $(APT) update; $(APT) install -y python3-venv; } >&2
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.installed
