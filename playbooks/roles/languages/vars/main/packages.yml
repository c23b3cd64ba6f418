---
_languages_system: "{{ _languages_redhat if ansible_facts['os_family'] == 'RedHat' else _languages_debian }}"
_languages_packages: >-
  {{ (['base'] + languages_extra | hadoop_as_list + (['pip'] if languages_pip_packages else []))
     | map('extract', _languages_system) | flatten + languages_extra_packages | hadoop_as_list }}
