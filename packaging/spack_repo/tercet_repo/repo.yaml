repo:
  namespace: tercet_repo
  api: v2.2
