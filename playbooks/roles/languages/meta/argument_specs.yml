---
argument_specs:
  main:
    short_description: Java, the interpreters and libraries that jobs use, and the tools that tasks rely on
    options:
      languages_java_version:
        description: The major version of OpenJDK. The playbooks set it from hadoop_java_version.
        type: int
      languages_extra:
        description: More languages for every node.
        type: list
        elements: str
        choices: [r, node, c]
      languages_extra_packages:
        description: More system packages for every node.
        type: list
        elements: str
      languages_pip_packages:
        description: Python packages for every node, as pip's requirements.
        type: list
        elements: str
      languages_pip_index:
        description: The URL of a package index to use in place of pip's own.
        type: str
      languages_gems:
        description: Ruby gems for every node, each a name or NAME:VERSION.
        type: list
        elements: str
      languages_gem_source:
        description: The URL of a gem server to use in place of Ruby's own.
        type: str
