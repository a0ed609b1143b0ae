# A changed or deleted file can break a skill that links to it, so each hook checks the whole project.
# packaging/build_backend.py downloads the released binary, or compiles one without the default cargo features.
- id: sklink-check
  name: sklink check
  description: Check the links, front matter and budgets of agent skills.
  entry: sklink check
  language: python
  pass_filenames: false
  always_run: true

- id: sklink-drift
  name: sklink drift
  description: Find copies of a rule that this commit makes stale.
  entry: sklink drift
  args: [--since, HEAD]
  language: python
  pass_filenames: false
  always_run: true

- id: sklink-sync
  name: sklink sync
  description: Update tracked copies, shared files and values from their sources.
  entry: sklink sync
  language: python
  pass_filenames: false
  always_run: true

- id: sklink-build-check
  name: sklink build --check
  description: Fail if committed build output is out of date.
  entry: sklink build --check
  language: python
  pass_filenames: false
  always_run: true
