---
_languages_redhat:
  manager: rpm
  base:
    - java-{{ languages_java_version }}-openjdk-devel
    - python3
    - python-unversioned-command
    - perl
    - php-cli
    - ruby
    - rubygems
    - rubygem-json
    - gawk
    - bash
    - findutils
    - glibc-common  # carries the C.UTF-8 locale
    - nftables
    - procps-ng
    - tzdata
    - util-linux  # has runuser
    - zstd
  r: [R-core]  # from EPEL, which needs the repository CRB
  node: [nodejs]
  c: [gcc, gcc-c++, make, glibc-devel, python3-devel, ruby-devel, redhat-rpm-config]
  pip: [python3-pip, python3-packaging]
