pdb:
  create: true
