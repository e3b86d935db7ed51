# In this folder: `conda env create -f environment.yml` (or mamba, or micromamba), then `conda activate dicesweep`.
name: dicesweep
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      # Snakemake is not on conda-forge, so it comes with dicesweep, at the tested versions.
      - --constraint constraints.txt
      - --editable .
