name: labs
channels:
  - conda-forge
dependencies:
  - python>=3.11,<3.14
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .
