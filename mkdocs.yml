# `mkdocs build` makes the site in build/site. docs/site/hooks.py brings in the manual and Doxygen's pages.
site_name: Tercet
docs_dir: docs/site
site_dir: build/site
strict: true
use_directory_urls: false
hooks: [docs/site/hooks.py]
watch: [docs, README.md]
exclude_docs: |
  /*.py
  /*.txt
  /__pycache__
  /Doxyfile
  /index.dox
not_in_nav: "*"
validation:
  anchors: warn
  absolute_links: warn
  unrecognized_links: warn

theme:
  name: readthedocs
  highlightjs: false
  navigation_depth: 2
extra_css: [style.css]
markdown_extensions:
  - pymdownx.highlight: { noclasses: true }
  - pymdownx.superfences
  - toc: { permalink: true }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src/python]
          options:
            filters: ["!^_"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_toc_entry: false
            show_signature_annotations: true
            show_source: false
            docstring_options: { warn_missing_types: false, returns_multiple_items: false, returns_named_value: false }

nav:
  - Tercet: README.md
  - docs/building.md
  - Tutorials:
      - Electrons on a grid: docs/tutorial/grid.md
      - A pion from a gauge field: docs/tutorial/lattice.md
      - Liquid argon: docs/tutorial/md.md
  - The library:
      - docs/library/embedding.md
      - docs/library/python.md
      - docs/library/grid.md
      - docs/library/cp2k.md
      - docs/library/lattice.md
      - docs/library/solver.md
      - docs/library/hadrons.md
      - docs/library/md_order.md
      - docs/library/md_forces.md
      - docs/library/md_engine.md
      - docs/library/md_neighbours.md
      - docs/library/io.md
      - docs/library/mpi.md
      - docs/library/porting.md
  - The program:
      - docs/program/overview.md
      - docs/program/density.md
      - docs/program/replay.md
      - docs/program/lattice.md
      - docs/program/spectrum.md
      - docs/program/campaign.md
      - docs/program/md.md
  - Look-up:
      - docs/performance.md
      - docs/formats.md
      - docs/glossary.md
      - CHANGELOG.md
  - Reference:
      - C++, C and Python: reference/index.md
      - reference/python.md
      - reference/grid.md
      - reference/lattice.md
      - reference/md.md
  - Internals:
      - docs/internals/architecture.md
      - docs/internals/kernels.md
      - docs/internals/extending.md
      - docs/internals/messages.md
      - CONTRIBUTING.md
      - tests/answers/README.md
