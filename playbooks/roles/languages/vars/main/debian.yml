---
_languages_debian:
  manager: dpkg
  base:
    - openjdk-{{ languages_java_version }}-jdk-headless
    - python3
    - python-is-python3
    - perl
    - php-cli
    - ruby
    - gawk  # outranks mawk as `awk`
    - bash
    - libc-bin  # carries the C.UTF-8 locale
    - nftables
    - procps
    - tzdata
    - zstd
  r: [r-base-core]
  node: [nodejs]
  c: [gcc, g++, make, libc6-dev, python3-dev, ruby-dev]
  pip: [python3-pip, python3-packaging]
