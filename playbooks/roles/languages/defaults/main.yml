---
# meta/argument_specs.yml describes each of these.
languages_java_version: 17
languages_extra: []
languages_extra_packages: []
languages_pip_packages: []
languages_pip_index: ""
languages_gems: []
languages_gem_source: ""
