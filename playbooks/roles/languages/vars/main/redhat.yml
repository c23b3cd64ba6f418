---
# R is in EPEL, and needs the repository CRB. These systems offer both without a subscription.
_languages_is_rebuild: "{{ ansible_facts['distribution'] in ['Rocky', 'AlmaLinux', 'CentOS'] }}"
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
    - ruby-default-gems
    - rubygem-bigdecimal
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
  r: [R-core]
  node: [nodejs]
  c: [gcc, gcc-c++, make, glibc-devel, python3-devel, ruby-devel, redhat-rpm-config]
  pip: [python3-pip, python3-packaging]
