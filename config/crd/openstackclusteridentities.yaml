# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackclusteridentities.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move-hierarchy: ""
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Cluster
  names:
    kind: OpenStackClusterIdentity
    listKind: OpenStackClusterIdentityList
    plural: openstackclusteridentities
    singular: openstackclusteridentity
    shortNames:
      - osci
    categories:
      - cluster-api
  versions:
    - name: v1alpha1
      served: true
      storage: true
      additionalPrinterColumns:
        - name: Secret
          type: string
          jsonPath: .spec.secretRef.name
        - name: Secret Namespace
          type: string
          jsonPath: .spec.secretRef.namespace
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Credentials that several namespaces may use.
          type: object
          required:
            - spec
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              description: What is wanted.
              type: object
              properties:
                secretRef:
                  type: object
                  properties:
                    name:
                      type: string
                      description: Its name.
                    namespace:
                      type: string
                      description: Its namespace.
                  required:
                    - name
                    - namespace
                  description: The Secret with `clouds.yaml` and, for a private CA, `cacert`.
                namespaceSelector:
                  description: "The namespaces that may use these credentials. Default: all of them."
                  type: object
                  properties:
                    matchLabels:
                      description: Labels that a namespace must have.
                      type: object
                      additionalProperties:
                        type: string
                    matchExpressions:
                      description: Requirements that its labels must all meet.
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            description: The label.
                          operator:
                            type: string
                            description: "`In`, `NotIn`, `Exists` or `DoesNotExist`."
                          values:
                            description: The values, for `In` and `NotIn`.
                            type: array
                            items:
                              type: string
                        required:
                          - key
                          - operator
                  x-kubernetes-map-type: atomic
                allowedWorkloadCredentials:
                  description: "The values of `workloadCloudConfig.credentials.type` that may draw on these credentials. Either gives a cluster's owner direct access to the project. Default: neither."
                  type: array
                  items:
                    type: string
                    enum:
                      - ApplicationCredential
                      - Identity
                  x-kubernetes-list-type: set
              required:
                - secretRef
