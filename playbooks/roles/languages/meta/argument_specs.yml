---
argument_specs:
  main:
    short_description: Java, the interpreters that jobs use, and the tools that tasks rely on
    options:
      languages_java_version:
        description: The major version of OpenJDK.
        type: int
      languages_extra_packages:
        description: More system packages for every node.
        type: list
        elements: str
