# Lets kustomize follow the ConfigMap when it is renamed.
nameReference:
  - kind: ConfigMap
    fieldSpecs:
      - kind: ClusterResourceSet
        path: spec/resources/name
