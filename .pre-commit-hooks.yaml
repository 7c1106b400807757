# pre-commit passes no deleted files, so the guard reads the index itself.
- id: planner-guard
  name: planner guard
  description: Refuses a commit that deletes, rewrites or guts a plan's protected files.
  entry: planner guard --staged -C .
  language: python
  always_run: true
  pass_filenames: false
  stages: [pre-commit, pre-merge-commit]
