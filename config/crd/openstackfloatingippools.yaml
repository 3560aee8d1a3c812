# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackfloatingippools.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
    cluster.x-k8s.io/v1beta2: v1alpha1
    clusterctl.cluster.x-k8s.io: ""
    clusterctl.cluster.x-k8s.io/move-hierarchy: ""
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: OpenStackFloatingIPPool
    listKind: OpenStackFloatingIPPoolList
    plural: openstackfloatingippools
    singular: openstackfloatingippool
    categories:
      - cluster-api
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          priority: 1
        - name: Network
          type: string
          jsonPath: .status.floatingIPNetwork.name
        - name: Reclaim
          type: string
          jsonPath: .spec.reclaimPolicy
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: Floating IPs for machines to claim, through Cluster API's IPAM.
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
                identityRef:
                  type: object
                  properties:
                    type:
                      default: Secret
                      description: Whether `name` is a Secret in this namespace or an OpenStackClusterIdentity.
                      type: string
                      enum:
                        - Secret
                        - ClusterIdentity
                    name:
                      type: string
                      minLength: 1
                      description: The Secret or identity. The Secret holds `clouds.yaml` and, for a private CA, `cacert`.
                    cloudName:
                      type: string
                      minLength: 1
                      description: The entry of `clouds.yaml` to use.
                    region:
                      description: Overrides the entry's `region_name`. Once there are resources, it can only be set to their region.
                      type: string
                  required:
                    - name
                    - cloudName
                  description: Credentials for the project that holds the addresses.
                reclaimPolicy:
                  type: string
                  enum:
                    - Retain
                    - Delete
                  description: Whether an address that the pool allocated is kept or released when its claim goes.
                floatingIPNetwork:
                  description: "The external network to allocate from. Default: the cloud's only one."
                  type: object
                  properties:
                    id:
                      description: The id in OpenStack.
                      type: string
                      format: uuid
                    filter:
                      description: A search. Everything that it gives must match.
                      type: object
                      properties:
                        name:
                          description: Matches this exact name.
                          type: string
                        description:
                          description: Matches this exact description.
                          type: string
                        projectID:
                          description: Matches what this project owns.
                          type: string
                        tags:
                          description: Matches what has all of these tags.
                          type: array
                          items:
                            type: string
                            pattern: ^[^,]+$
                          x-kubernetes-list-type: set
                        tagsAny:
                          description: Matches what has any of these tags.
                          type: array
                          items:
                            type: string
                            pattern: ^[^,]+$
                          x-kubernetes-list-type: set
                        notTags:
                          description: Leaves out what has all of these tags.
                          type: array
                          items:
                            type: string
                            pattern: ^[^,]+$
                          x-kubernetes-list-type: set
                        notTagsAny:
                          description: Leaves out what has any of these tags.
                          type: array
                          items:
                            type: string
                            pattern: ^[^,]+$
                          x-kubernetes-list-type: set
                      minProperties: 1
                  minProperties: 1
                  maxProperties: 1
                maxIPs:
                  description: "The most addresses that the pool may allocate, not counting `preAllocatedFloatingIPs`. Default: no limit."
                  type: integer
                  format: int32
                preAllocatedFloatingIPs:
                  description: Floating IPs that exist already. They are handed out first and never released.
                  type: array
                  items:
                    type: string
              required:
                - identityRef
                - reclaimPolicy
            status:
              description: What the controller last saw.
              type: object
              properties:
                conditions:
                  description: What holds and what is in the way. `Ready` sums them up.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        minLength: 1
                        maxLength: 316
                        description: What the condition is about.
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                          - Unknown
                        description: Whether it holds.
                      reason:
                        default: NoReasonReported
                        description: Why, in one word, for programs.
                        type: string
                        minLength: 1
                        maxLength: 1024
                      message:
                        default: ""
                        description: Why, and what to do, for people.
                        type: string
                        maxLength: 32768
                      lastTransitionTime:
                        type: string
                        format: date-time
                        description: When `status` last changed.
                      observedGeneration:
                        description: The `metadata.generation` that this describes.
                        type: integer
                        minimum: 0
                        format: int64
                    required:
                      - type
                      - status
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                observedGeneration:
                  description: The `metadata.generation` that this describes.
                  type: integer
                  minimum: 0
                  format: int64
                ownership:
                  description: What this object owns in the cloud.
                  type: object
                  properties:
                    nonce:
                      type: string
                      description: The random part of the mark that our cloud resources carry.
                    projectID:
                      type: string
                      description: The project that they are in.
                    projectName:
                      description: That project's name.
                      type: string
                    region:
                      type: string
                      description: The region that they are in.
                    identityRef:
                      description: The credentials last used, which are held until clean-up is done.
                      type: object
                      properties:
                        type:
                          default: Secret
                          description: Whether `name` is a Secret in this namespace or an OpenStackClusterIdentity.
                          type: string
                          enum:
                            - Secret
                            - ClusterIdentity
                        name:
                          type: string
                          minLength: 1
                          description: The Secret or identity. The Secret holds `clouds.yaml` and, for a private CA, `cacert`.
                        cloudName:
                          type: string
                          minLength: 1
                          description: The entry of `clouds.yaml` to use.
                        region:
                          description: Overrides the entry's `region_name`. Once there are resources, it can only be set to their region.
                          type: string
                      required:
                        - name
                        - cloudName
                    resources:
                      description: The id of each resource, by its role.
                      type: object
                      additionalProperties:
                        type: string
                    unsettled:
                      description: Create requests that got no clear answer and may yet take effect.
                      type: object
                      properties:
                        until:
                          type: string
                          format: date-time
                          description: When they can no longer take effect.
                        slots:
                          description: The roles concerned.
                          type: array
                          items:
                            type: string
                      required:
                        - until
                  required:
                    - nonce
                    - projectID
                    - region
                  x-kubernetes-map-type: atomic
                availableIPs:
                  default: []
                  description: Addresses that are free to claim.
                  type: array
                  items:
                    type: string
                claimedIPs:
                  default: []
                  description: Addresses in use.
                  type: array
                  items:
                    type: string
                failedIPs:
                  description: Addresses that could not be used.
                  type: array
                  items:
                    type: string
                floatingIPNetwork:
                  description: The external network.
                  type: object
                  properties:
                    id:
                      type: string
                      description: The id in OpenStack.
                    name:
                      type: string
                      description: The name in OpenStack.
                    tags:
                      description: Its tags.
                      type: array
                      items:
                        type: string
                  required:
                    - id
                    - name
