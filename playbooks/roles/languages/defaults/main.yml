---
languages_java_version: 17
languages_extra_packages: []
