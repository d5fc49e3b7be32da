- id: cluster-auditor
  name: cluster-auditor
  description: Finds the Kubernetes faults that lie between files
  entry: cluster-auditor check
  language: python
  # The fault may be in a file that the commit leaves alone, and its cause a file that it deletes.
  pass_filenames: false
  always_run: true
