# conda env create -f environment.yml && conda activate labkit && labkit start
name: labkit
channels:
  - conda-forge
dependencies:
  - python>=3.15
  - pip
  - pip:
      - --constraint constraints.txt
      - --editable .[dev]
