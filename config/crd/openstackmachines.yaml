# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackmachines.infrastructure.cluster.x-k8s.io
  labels:
    cluster.x-k8s.io/provider: infrastructure-openstack-ts
    cluster.x-k8s.io/v1beta2: v1beta2
    cluster.x-k8s.io/v1beta1: v1beta1
    clusterctl.cluster.x-k8s.io: ""
  annotations:
    cert-manager.io/inject-ca-from: capo-ts-system/capo-ts-serving-cert
spec:
  group: infrastructure.cluster.x-k8s.io
  scope: Namespaced
  names:
    kind: OpenStackMachine
    listKind: OpenStackMachineList
    plural: openstackmachines
    singular: openstackmachine
    shortNames:
      - osm
    categories:
      - cluster-api
  conversion:
    strategy: Webhook
    webhook:
      conversionReviewVersions:
        - v1
      clientConfig:
        service:
          name: capo-ts-webhook-service
          namespace: capo-ts-system
          path: /convert
  versions:
    - name: v1beta2
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Cluster
          type: string
          jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          priority: 1
        - name: State
          type: string
          jsonPath: .status.instanceState
        - name: Zone
          type: string
          jsonPath: .status.failureDomain
        - name: HostID
          type: string
          jsonPath: .status.hostID
        - name: ProviderID
          type: string
          jsonPath: .spec.providerID
          priority: 1
        - name: Machine
          type: string
          jsonPath: .metadata.ownerReferences[?(@.kind=="Machine")].name
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: One server, with its ports and volumes.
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
                providerID:
                  description: "`openstack://<region>/<server id>`, set by the controller. It equals the Node's. Not allowed in a template."
                  type: string
                flavor:
                  type: object
                  properties:
                    id:
                      description: The id in OpenStack. Wins over `filter`.
                      type: string
                    filter:
                      description: A search, which must find one flavor.
                      type: object
                      properties:
                        name:
                          description: Matches this exact name.
                          type: string
                      minProperties: 1
                  minProperties: 1
                  description: The server's flavor.
                fallbackFlavors:
                  description: Flavors to try in this order if Nova finds no host for `flavor`. A server that has booted keeps its flavor. Editable.
                  maxItems: 10
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        description: The id in OpenStack. Wins over `filter`.
                        type: string
                      filter:
                        description: A search, which must find one flavor.
                        type: object
                        properties:
                          name:
                            description: Matches this exact name.
                            type: string
                        minProperties: 1
                    minProperties: 1
                image:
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
                        tags:
                          description: Matches what has all of these tags.
                          type: array
                          items:
                            type: string
                          x-kubernetes-list-type: set
                      minProperties: 1
                    imageRef:
                      description: An Image of the OpenStack Resource Controller. The machine waits until it is available.
                      type: object
                      properties:
                        name:
                          type: string
                          minLength: 1
                          description: Its name, in this namespace.
                      required:
                        - name
                  minProperties: 1
                  maxProperties: 1
                  description: The image to boot. A filter must find exactly one.
                sshKeyName:
                  description: The Nova key pair to install.
                  type: string
                identityRef:
                  description: "Credentials for this machine. Default: the cluster's. Editable."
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
                configDrive:
                  description: Hands metadata and bootstrap data to the server on a config drive.
                  type: boolean
                tags:
                  description: Tags for the server and its ports, besides the cluster's tags and labels. Editable.
                  type: array
                  items:
                    type: string
                  x-kubernetes-list-type: set
                serverMetadata:
                  description: Metadata for the server, besides the cluster's labels. Editable.
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        maxLength: 255
                        description: The key.
                      value:
                        type: string
                        maxLength: 255
                        description: The value.
                    required:
                      - key
                      - value
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - key
                serverGroup:
                  description: An existing server group to join. Wins over the cluster's `managedServerGroups`.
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
                      minProperties: 1
                  minProperties: 1
                  maxProperties: 1
                schedulerHintAdditionalProperties:
                  description: Hints for Nova's scheduler.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        description: The name of the hint.
                      value:
                        type: object
                        properties:
                          type:
                            type: string
                            enum:
                              - Bool
                              - String
                              - Number
                            description: Which of the other fields holds the value.
                          bool:
                            description: The value, for the type `Bool`.
                            type: boolean
                          string:
                            description: The value, for the type `String`.
                            type: string
                            minLength: 1
                            maxLength: 255
                          number:
                            description: The value, for the type `Number`.
                            type: integer
                            format: int64
                        required:
                          - type
                        x-kubernetes-validations:
                          - rule: has(self.bool) == (self.type == 'Bool')
                            message: bool is needed when type is Bool, and not allowed otherwise
                          - rule: has(self.string) == (self.type == 'String')
                            message: string is needed when type is String, and not allowed otherwise
                          - rule: has(self.number) == (self.type == 'Number')
                            message: number is needed when type is Number, and not allowed otherwise
                        description: Its value.
                    required:
                      - name
                      - value
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                securityGroups:
                  description: Security groups added to every port. A filter takes all that it finds. Editable, though that replaces a bastion.
                  type: array
                  items:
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
                ports:
                  description: "The server's network interfaces, in order. Default: one on the cluster's network."
                  type: array
                  items:
                    type: object
                    properties:
                      network:
                        description: "The port's network. Default: that of its subnets, or else the cluster's."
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
                      fixedIPs:
                        description: The port's addresses.
                        type: array
                        items:
                          type: object
                          properties:
                            subnet:
                              description: The subnet to take an address from.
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
                                    ipVersion:
                                      description: "Matches this address family: 4 or 6."
                                      type: integer
                                      format: int32
                                    gatewayIP:
                                      description: Matches this gateway address.
                                      type: string
                                    cidr:
                                      description: Matches this address range.
                                      type: string
                                    ipv6AddressMode:
                                      description: Matches this way of assigning IPv6 addresses.
                                      type: string
                                    ipv6RAMode:
                                      description: Matches this mode of router advertisements.
                                      type: string
                                  minProperties: 1
                              minProperties: 1
                              maxProperties: 1
                            ipAddress:
                              description: "The address. Default: a free one."
                              type: string
                      nameSuffix:
                        description: "The port is named `<server>-<nameSuffix>`. Default: the port's index in the list."
                        type: string
                      securityGroups:
                        description: Security groups for this port, in place of the cluster's managed group.
                        type: array
                        items:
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
                      description:
                        description: The port's description. The ownership mark is appended.
                        type: string
                      tags:
                        description: Tags for this port and its trunk, besides the machine's. Editable.
                        type: array
                        items:
                          type: string
                        x-kubernetes-list-type: set
                      trunk:
                        description: "Makes the port the parent of a trunk. Default: the machine's `trunk`."
                        type: boolean
                      adminStateUp:
                        description: False creates the port administratively down.
                        type: boolean
                      macAddress:
                        description: "The MAC address. Default: Neutron picks one."
                        type: string
                      allowedAddressPairs:
                        description: Further source addresses that the port may use. Ignored without port security. Editable.
                        type: array
                        items:
                          type: object
                          properties:
                            ipAddress:
                              type: string
                              description: An address or a CIDR.
                            macAddress:
                              description: "The MAC address that goes with it. Default: the port's."
                              type: string
                          required:
                            - ipAddress
                      hostID:
                        description: The host to bind the port to (`binding:host_id`). It has nothing to do with the server's hostId.
                        type: string
                      vnicType:
                        description: The kind of interface (`binding:vnic_type`), such as `normal`, `direct` or `macvtap`.
                        type: string
                      profile:
                        description: The binding profile. Most clouds reserve it for administrators.
                        type: object
                        properties:
                          ovsHWOffload:
                            description: Asks for Open vSwitch hardware offload (the `switchdev` capability).
                            type: boolean
                          trustedVF:
                            description: Asks for a trusted SR-IOV virtual function.
                            type: boolean
                      enablePortSecurity:
                        description: "False turns off security groups and anti-spoofing. Default: the network's setting."
                        type: boolean
                      propagateUplinkStatus:
                        description: Makes a virtual function's link state follow that of its physical function.
                        type: boolean
                      valueSpecs:
                        description: Further attributes for the request that creates the port, for Neutron extensions.
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: Identifies the entry in this list. Not sent to Neutron.
                            key:
                              type: string
                              description: The attribute of the port.
                            value:
                              type: string
                              description: Its value.
                          required:
                            - name
                            - key
                            - value
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys:
                          - name
                trunk:
                  description: Makes each port the parent of a trunk, unless the port says otherwise.
                  type: boolean
                rootVolume:
                  description: Boots from a Cinder volume, which is made from the image and deleted with the machine.
                  type: object
                  properties:
                    sizeGiB:
                      type: integer
                      minimum: 1
                      description: The size in GiB.
                      format: int32
                    type:
                      description: "The Cinder volume type. Default: the cloud's."
                      type: string
                    availabilityZone:
                      description: "The volume's zone. Default: Cinder picks one."
                      type: object
                      properties:
                        from:
                          default: Name
                          description: "`Name` takes the zone from `name`; `Machine` takes the Machine's failure domain."
                          type: string
                          enum:
                            - Name
                            - Machine
                        name:
                          description: The zone's name in Cinder.
                          type: string
                          pattern: ^[^ ]+$
                      x-kubernetes-validations:
                        - rule: has(self.name) == (self.from == 'Name')
                          message: name is needed when from is Name, and not allowed when it is Machine
                  required:
                    - sizeGiB
                additionalBlockDevices:
                  description: Further disks, which are deleted with the machine.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The device's tag in the server's metadata, and the end of its volume's name. Not `root` if there is a root volume.
                      sizeGiB:
                        type: integer
                        minimum: 1
                        description: The size in GiB.
                        format: int32
                      storage:
                        type: object
                        properties:
                          type:
                            type: string
                            enum:
                              - Local
                              - Volume
                            description: "`Volume` is a Cinder volume; `Local` is carved from the flavor's ephemeral disk."
                          volume:
                            description: Settings for the type `Volume`.
                            type: object
                            properties:
                              type:
                                description: "The Cinder volume type. Default: the cloud's."
                                type: string
                              availabilityZone:
                                description: "The volume's zone. Default: Cinder picks one."
                                type: object
                                properties:
                                  from:
                                    default: Name
                                    description: "`Name` takes the zone from `name`; `Machine` takes the Machine's failure domain."
                                    type: string
                                    enum:
                                      - Name
                                      - Machine
                                  name:
                                    description: The zone's name in Cinder.
                                    type: string
                                    pattern: ^[^ ]+$
                                x-kubernetes-validations:
                                  - rule: has(self.name) == (self.from == 'Name')
                                    message: name is needed when from is Name, and not allowed when it is Machine
                        required:
                          - type
                        description: Where the data is kept.
                    required:
                      - name
                      - sizeGiB
                      - storage
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                floatingIPPoolRef:
                  description: An IPAM pool from which the machine claims a floating IP.
                  type: object
                  properties:
                    apiGroup:
                      description: "The pool's API group: `infrastructure.cluster.x-k8s.io` for an OpenStackFloatingIPPool."
                      type: string
                    kind:
                      type: string
                      description: The pool's kind.
                    name:
                      type: string
                      description: The pool's name, in this namespace.
                  required:
                    - kind
                    - name
                  x-kubernetes-map-type: atomic
              required:
                - flavor
                - image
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
                initialization:
                  description: What Cluster API waits for.
                  type: object
                  properties:
                    provisioned:
                      description: True once it has first come up. It never goes back.
                      type: boolean
                instanceID:
                  description: The server's id.
                  type: string
                instanceState:
                  description: The server's status in Nova, such as `BUILD` or `ACTIVE`.
                  type: string
                hostID:
                  description: "Nova's hostId: equal for servers of one project on one hypervisor. It follows migrations."
                  type: string
                failureDomain:
                  description: The zone that the server is in.
                  type: string
                addresses:
                  description: The server's addresses.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: "`InternalIP`, `ExternalIP` or `InternalDNS`."
                      address:
                        type: string
                        description: The address or name.
                    required:
                      - type
                      - address
                resolved:
                  description: What the references in the spec were found to mean.
                  type: object
                  properties:
                    imageID:
                      description: The image's id.
                      type: string
                    flavorID:
                      description: The flavor's id.
                      type: string
                    flavorName:
                      description: The flavor's name, if the spec has `fallbackFlavors`.
                      type: string
                    failedFlavors:
                      description: The flavors for which Nova has found this server no host.
                      type: array
                      items:
                        type: string
                    serverGroupID:
                      description: The server group's id.
                      type: string
                    ports:
                      description: The ports, with defaults filled in.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The port's name.
                          networkID:
                            type: string
                            description: Its network's id.
                          fixedIPs:
                            description: Where its addresses come from.
                            type: array
                            items:
                              type: object
                              properties:
                                subnet:
                                  description: The subnet's id.
                                  type: string
                                ipAddress:
                                  description: The address asked for.
                                  type: string
                          securityGroups:
                            description: The ids of its security groups.
                            type: array
                            items:
                              type: string
                          description:
                            description: The port's description. The ownership mark is appended.
                            type: string
                          tags:
                            description: Its tags.
                            type: array
                            items:
                              type: string
                          trunk:
                            description: "Makes the port the parent of a trunk. Default: the machine's `trunk`."
                            type: boolean
                          adminStateUp:
                            description: False creates the port administratively down.
                            type: boolean
                          macAddress:
                            description: "The MAC address. Default: Neutron picks one."
                            type: string
                          allowedAddressPairs:
                            description: Further source addresses that the port may use. Ignored without port security. Editable.
                            type: array
                            items:
                              type: object
                              properties:
                                ipAddress:
                                  type: string
                                  description: An address or a CIDR.
                                macAddress:
                                  description: "The MAC address that goes with it. Default: the port's."
                                  type: string
                              required:
                                - ipAddress
                          hostID:
                            description: The host to bind the port to (`binding:host_id`). It has nothing to do with the server's hostId.
                            type: string
                          vnicType:
                            description: The kind of interface (`binding:vnic_type`), such as `normal`, `direct` or `macvtap`.
                            type: string
                          profile:
                            description: The binding profile. Most clouds reserve it for administrators.
                            type: object
                            properties:
                              ovsHWOffload:
                                description: Asks for Open vSwitch hardware offload (the `switchdev` capability).
                                type: boolean
                              trustedVF:
                                description: Asks for a trusted SR-IOV virtual function.
                                type: boolean
                          enablePortSecurity:
                            description: "False turns off security groups and anti-spoofing. Default: the network's setting."
                            type: boolean
                          propagateUplinkStatus:
                            description: Makes a virtual function's link state follow that of its physical function.
                            type: boolean
                          valueSpecs:
                            description: Further attributes for the request that creates the port, for Neutron extensions.
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                  description: Identifies the entry in this list. Not sent to Neutron.
                                key:
                                  type: string
                                  description: The attribute of the port.
                                value:
                                  type: string
                                  description: Its value.
                              required:
                                - name
                                - key
                                - value
                            x-kubernetes-list-type: map
                            x-kubernetes-list-map-keys:
                              - name
                        required:
                          - name
                          - networkID
                  x-kubernetes-map-type: atomic
                resources:
                  description: What was created for the server.
                  type: object
                  properties:
                    ports:
                      description: The ports, in the order of the spec.
                      type: array
                      items:
                        type: object
                        properties:
                          id:
                            type: string
                            description: The id in OpenStack.
                        required:
                          - id
                  x-kubernetes-map-type: atomic
                securityGroups:
                  description: What `spec.securityGroups` has put on the ports, for the controller to follow its edits.
                  type: object
                  properties:
                    specHash:
                      description: A hash of the list that the ports have. Absent while an edit is being made.
                      type: string
                    ids:
                      description: The groups that the ports have, or may have, because of that list.
                      type: array
                      items:
                        type: string
                  x-kubernetes-map-type: atomic
                deprecated:
                  description: Kept only so that conversion loses nothing.
                  type: object
                  properties:
                    v1beta1:
                      description: What was written through v1beta1.
                      type: object
                      properties:
                        severities:
                          description: The severity of each condition, by type.
                          type: object
                          additionalProperties:
                            type: string
                        failureReason:
                          description: "Deprecated, and never set by this provider: read `conditions`."
                          type: string
                        failureMessage:
                          description: "Deprecated, and never set by this provider: read `conditions`."
                          type: string
                        readiness:
                          description: Both fields as they were written, where one does not follow from the other.
                          type: object
                          properties:
                            ready:
                              description: "Deprecated: read `initialization.provisioned`."
                              type: boolean
                            initialization:
                              description: What Cluster API waits for.
                              type: object
                              properties:
                                provisioned:
                                  description: True once it has first come up. It never goes back.
                                  type: boolean
    - name: v1beta1
      served: true
      storage: false
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Cluster
          type: string
          jsonPath: .metadata.labels.cluster\.x-k8s\.io/cluster-name
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
          priority: 1
        - name: State
          type: string
          jsonPath: .status.instanceState
        - name: Zone
          type: string
          jsonPath: .status.failureDomain
        - name: HostID
          type: string
          jsonPath: .status.hostID
        - name: ProviderID
          type: string
          jsonPath: .spec.providerID
          priority: 1
        - name: Machine
          type: string
          jsonPath: .metadata.ownerReferences[?(@.kind=="Machine")].name
          priority: 1
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: One server, with its ports and volumes.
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
                providerID:
                  description: "`openstack://<region>/<server id>`, set by the controller. It equals the Node's. Not allowed in a template."
                  type: string
                flavor:
                  description: The name of the server's flavor.
                  type: string
                fallbackFlavors:
                  description: Flavors to try in this order if Nova finds no host for `flavor`. A server that has booted keeps its flavor. Editable.
                  maxItems: 10
                  type: array
                  items:
                    type: object
                    properties:
                      id:
                        description: The id in OpenStack. Wins over `filter`.
                        type: string
                      filter:
                        description: A search, which must find one flavor.
                        type: object
                        properties:
                          name:
                            description: Matches this exact name.
                            type: string
                        minProperties: 1
                    minProperties: 1
                image:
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
                        tags:
                          description: Matches what has all of these tags.
                          type: array
                          items:
                            type: string
                          x-kubernetes-list-type: set
                      minProperties: 1
                    imageRef:
                      description: An Image of the OpenStack Resource Controller. The machine waits until it is available.
                      type: object
                      properties:
                        name:
                          type: string
                          minLength: 1
                          description: Its name, in this namespace.
                      required:
                        - name
                  minProperties: 1
                  maxProperties: 1
                  description: The image to boot. A filter must find exactly one.
                sshKeyName:
                  description: The Nova key pair to install.
                  type: string
                identityRef:
                  description: "Credentials for this machine. Default: the cluster's. Editable."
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
                configDrive:
                  description: Hands metadata and bootstrap data to the server on a config drive.
                  type: boolean
                tags:
                  description: Tags for the server and its ports, besides the cluster's tags and labels. Editable.
                  type: array
                  items:
                    type: string
                  x-kubernetes-list-type: set
                serverMetadata:
                  description: Metadata for the server, besides the cluster's labels. Editable.
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        maxLength: 255
                        description: The key.
                      value:
                        type: string
                        maxLength: 255
                        description: The value.
                    required:
                      - key
                      - value
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - key
                serverGroup:
                  description: An existing server group to join. Wins over the cluster's `managedServerGroups`.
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
                      minProperties: 1
                  minProperties: 1
                  maxProperties: 1
                schedulerHintAdditionalProperties:
                  description: Hints for Nova's scheduler.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        minLength: 1
                        description: The name of the hint.
                      value:
                        type: object
                        properties:
                          type:
                            type: string
                            enum:
                              - Bool
                              - String
                              - Number
                            description: Which of the other fields holds the value.
                          bool:
                            description: The value, for the type `Bool`.
                            type: boolean
                          string:
                            description: The value, for the type `String`.
                            type: string
                            minLength: 1
                            maxLength: 255
                          number:
                            description: The value, for the type `Number`.
                            type: integer
                            format: int64
                        required:
                          - type
                        x-kubernetes-validations:
                          - rule: has(self.bool) == (self.type == 'Bool')
                            message: bool is needed when type is Bool, and not allowed otherwise
                          - rule: has(self.string) == (self.type == 'String')
                            message: string is needed when type is String, and not allowed otherwise
                          - rule: has(self.number) == (self.type == 'Number')
                            message: number is needed when type is Number, and not allowed otherwise
                        description: Its value.
                    required:
                      - name
                      - value
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                securityGroups:
                  description: Security groups added to every port. A filter takes all that it finds. Editable, though that replaces a bastion.
                  type: array
                  items:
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
                ports:
                  description: "The server's network interfaces, in order. Default: one on the cluster's network."
                  type: array
                  items:
                    type: object
                    properties:
                      network:
                        description: "The port's network. Default: that of its subnets, or else the cluster's."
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
                      fixedIPs:
                        description: The port's addresses.
                        type: array
                        items:
                          type: object
                          properties:
                            subnet:
                              description: The subnet to take an address from.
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
                                    ipVersion:
                                      description: "Matches this address family: 4 or 6."
                                      type: integer
                                      format: int32
                                    gatewayIP:
                                      description: Matches this gateway address.
                                      type: string
                                    cidr:
                                      description: Matches this address range.
                                      type: string
                                    ipv6AddressMode:
                                      description: Matches this way of assigning IPv6 addresses.
                                      type: string
                                    ipv6RAMode:
                                      description: Matches this mode of router advertisements.
                                      type: string
                                  minProperties: 1
                              minProperties: 1
                              maxProperties: 1
                            ipAddress:
                              description: "The address. Default: a free one."
                              type: string
                      nameSuffix:
                        description: "The port is named `<server>-<nameSuffix>`. Default: the port's index in the list."
                        type: string
                      securityGroups:
                        description: Security groups for this port, in place of the cluster's managed group.
                        type: array
                        items:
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
                      description:
                        description: The port's description. The ownership mark is appended.
                        type: string
                      tags:
                        description: Tags for this port and its trunk, besides the machine's. Editable.
                        type: array
                        items:
                          type: string
                        x-kubernetes-list-type: set
                      trunk:
                        description: "Makes the port the parent of a trunk. Default: the machine's `trunk`."
                        type: boolean
                      adminStateUp:
                        description: False creates the port administratively down.
                        type: boolean
                      macAddress:
                        description: "The MAC address. Default: Neutron picks one."
                        type: string
                      allowedAddressPairs:
                        description: Further source addresses that the port may use. Ignored without port security. Editable.
                        type: array
                        items:
                          type: object
                          properties:
                            ipAddress:
                              type: string
                              description: An address or a CIDR.
                            macAddress:
                              description: "The MAC address that goes with it. Default: the port's."
                              type: string
                          required:
                            - ipAddress
                      hostID:
                        description: The host to bind the port to (`binding:host_id`). It has nothing to do with the server's hostId.
                        type: string
                      vnicType:
                        description: The kind of interface (`binding:vnic_type`), such as `normal`, `direct` or `macvtap`.
                        type: string
                      profile:
                        description: The binding profile. Most clouds reserve it for administrators.
                        type: object
                        properties:
                          ovsHWOffload:
                            description: Asks for Open vSwitch hardware offload (the `switchdev` capability).
                            type: boolean
                          trustedVF:
                            description: Asks for a trusted SR-IOV virtual function.
                            type: boolean
                      propagateUplinkStatus:
                        description: Makes a virtual function's link state follow that of its physical function.
                        type: boolean
                      valueSpecs:
                        description: Further attributes for the request that creates the port, for Neutron extensions.
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                              description: Identifies the entry in this list. Not sent to Neutron.
                            key:
                              type: string
                              description: The attribute of the port.
                            value:
                              type: string
                              description: Its value.
                          required:
                            - name
                            - key
                            - value
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys:
                          - name
                      disablePortSecurity:
                        description: "True turns off security groups and anti-spoofing. Default: the network's setting."
                        type: boolean
                trunk:
                  description: Makes each port the parent of a trunk, unless the port says otherwise.
                  type: boolean
                rootVolume:
                  description: Boots from a Cinder volume, which is made from the image and deleted with the machine.
                  type: object
                  properties:
                    sizeGiB:
                      type: integer
                      minimum: 1
                      description: The size in GiB.
                      format: int32
                    type:
                      description: "The Cinder volume type. Default: the cloud's."
                      type: string
                    availabilityZone:
                      description: "The volume's zone. Default: Cinder picks one."
                      type: object
                      properties:
                        from:
                          default: Name
                          description: "`Name` takes the zone from `name`; `Machine` takes the Machine's failure domain."
                          type: string
                          enum:
                            - Name
                            - Machine
                        name:
                          description: The zone's name in Cinder.
                          type: string
                          pattern: ^[^ ]+$
                      x-kubernetes-validations:
                        - rule: has(self.name) == (self.from == 'Name')
                          message: name is needed when from is Name, and not allowed when it is Machine
                  required:
                    - sizeGiB
                additionalBlockDevices:
                  description: Further disks, which are deleted with the machine.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        description: The device's tag in the server's metadata, and the end of its volume's name. Not `root` if there is a root volume.
                      sizeGiB:
                        type: integer
                        minimum: 1
                        description: The size in GiB.
                        format: int32
                      storage:
                        type: object
                        properties:
                          type:
                            type: string
                            enum:
                              - Local
                              - Volume
                            description: "`Volume` is a Cinder volume; `Local` is carved from the flavor's ephemeral disk."
                          volume:
                            description: Settings for the type `Volume`.
                            type: object
                            properties:
                              type:
                                description: "The Cinder volume type. Default: the cloud's."
                                type: string
                              availabilityZone:
                                description: "The volume's zone. Default: Cinder picks one."
                                type: object
                                properties:
                                  from:
                                    default: Name
                                    description: "`Name` takes the zone from `name`; `Machine` takes the Machine's failure domain."
                                    type: string
                                    enum:
                                      - Name
                                      - Machine
                                  name:
                                    description: The zone's name in Cinder.
                                    type: string
                                    pattern: ^[^ ]+$
                                x-kubernetes-validations:
                                  - rule: has(self.name) == (self.from == 'Name')
                                    message: name is needed when from is Name, and not allowed when it is Machine
                        required:
                          - type
                        description: Where the data is kept.
                    required:
                      - name
                      - sizeGiB
                      - storage
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - name
                floatingIPPoolRef:
                  description: An IPAM pool from which the machine claims a floating IP.
                  type: object
                  properties:
                    apiGroup:
                      description: "The pool's API group: `infrastructure.cluster.x-k8s.io` for an OpenStackFloatingIPPool."
                      type: string
                    kind:
                      type: string
                      description: The pool's kind.
                    name:
                      type: string
                      description: The pool's name, in this namespace.
                  required:
                    - kind
                    - name
                  x-kubernetes-map-type: atomic
                flavorID:
                  description: The id of the server's flavor. Wins over `flavor`.
                  type: string
              required:
                - image
              x-kubernetes-validations:
                - rule: has(self.flavor) || has(self.flavorID)
                  message: flavor or flavorID is needed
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
                        description: Why, in one word, for programs.
                        type: string
                        minLength: 1
                        maxLength: 1024
                      message:
                        description: Why, and what to do, for people.
                        type: string
                        minLength: 1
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
                      severity:
                        description: Deprecated, and never set by this provider.
                        type: string
                    required:
                      - type
                      - status
                      - lastTransitionTime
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
                initialization:
                  description: What Cluster API waits for.
                  type: object
                  properties:
                    provisioned:
                      description: True once it has first come up. It never goes back.
                      type: boolean
                instanceID:
                  description: The server's id.
                  type: string
                instanceState:
                  description: The server's status in Nova, such as `BUILD` or `ACTIVE`.
                  type: string
                hostID:
                  description: "Nova's hostId: equal for servers of one project on one hypervisor. It follows migrations."
                  type: string
                failureDomain:
                  description: The zone that the server is in.
                  type: string
                addresses:
                  description: The server's addresses.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                        description: "`InternalIP`, `ExternalIP` or `InternalDNS`."
                      address:
                        type: string
                        description: The address or name.
                    required:
                      - type
                      - address
                resolved:
                  description: What the references in the spec were found to mean.
                  type: object
                  properties:
                    imageID:
                      description: The image's id.
                      type: string
                    flavorID:
                      description: The flavor's id.
                      type: string
                    flavorName:
                      description: The flavor's name, if the spec has `fallbackFlavors`.
                      type: string
                    failedFlavors:
                      description: The flavors for which Nova has found this server no host.
                      type: array
                      items:
                        type: string
                    serverGroupID:
                      description: The server group's id.
                      type: string
                    ports:
                      description: The ports, with defaults filled in.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            type: string
                            description: The port's name.
                          networkID:
                            type: string
                            description: Its network's id.
                          fixedIPs:
                            description: Where its addresses come from.
                            type: array
                            items:
                              type: object
                              properties:
                                subnet:
                                  description: The subnet's id.
                                  type: string
                                ipAddress:
                                  description: The address asked for.
                                  type: string
                          securityGroups:
                            description: The ids of its security groups.
                            type: array
                            items:
                              type: string
                          description:
                            description: The port's description. The ownership mark is appended.
                            type: string
                          tags:
                            description: Its tags.
                            type: array
                            items:
                              type: string
                          trunk:
                            description: "Makes the port the parent of a trunk. Default: the machine's `trunk`."
                            type: boolean
                          adminStateUp:
                            description: False creates the port administratively down.
                            type: boolean
                          macAddress:
                            description: "The MAC address. Default: Neutron picks one."
                            type: string
                          allowedAddressPairs:
                            description: Further source addresses that the port may use. Ignored without port security. Editable.
                            type: array
                            items:
                              type: object
                              properties:
                                ipAddress:
                                  type: string
                                  description: An address or a CIDR.
                                macAddress:
                                  description: "The MAC address that goes with it. Default: the port's."
                                  type: string
                              required:
                                - ipAddress
                          hostID:
                            description: The host to bind the port to (`binding:host_id`). It has nothing to do with the server's hostId.
                            type: string
                          vnicType:
                            description: The kind of interface (`binding:vnic_type`), such as `normal`, `direct` or `macvtap`.
                            type: string
                          profile:
                            description: The binding profile. Most clouds reserve it for administrators.
                            type: object
                            properties:
                              ovsHWOffload:
                                description: Asks for Open vSwitch hardware offload (the `switchdev` capability).
                                type: boolean
                              trustedVF:
                                description: Asks for a trusted SR-IOV virtual function.
                                type: boolean
                          propagateUplinkStatus:
                            description: Makes a virtual function's link state follow that of its physical function.
                            type: boolean
                          valueSpecs:
                            description: Further attributes for the request that creates the port, for Neutron extensions.
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  type: string
                                  description: Identifies the entry in this list. Not sent to Neutron.
                                key:
                                  type: string
                                  description: The attribute of the port.
                                value:
                                  type: string
                                  description: Its value.
                              required:
                                - name
                                - key
                                - value
                            x-kubernetes-list-type: map
                            x-kubernetes-list-map-keys:
                              - name
                          disablePortSecurity:
                            description: "True turns off security groups and anti-spoofing. Default: the network's setting."
                            type: boolean
                        required:
                          - name
                          - networkID
                  x-kubernetes-map-type: atomic
                resources:
                  description: What was created for the server.
                  type: object
                  properties:
                    ports:
                      description: The ports, in the order of the spec.
                      type: array
                      items:
                        type: object
                        properties:
                          id:
                            type: string
                            description: The id in OpenStack.
                        required:
                          - id
                  x-kubernetes-map-type: atomic
                securityGroups:
                  description: What `spec.securityGroups` has put on the ports, for the controller to follow its edits.
                  type: object
                  properties:
                    specHash:
                      description: A hash of the list that the ports have. Absent while an edit is being made.
                      type: string
                    ids:
                      description: The groups that the ports have, or may have, because of that list.
                      type: array
                      items:
                        type: string
                  x-kubernetes-map-type: atomic
                ready:
                  description: "Deprecated: read `initialization.provisioned`."
                  type: boolean
                failureReason:
                  description: "Deprecated, and never set by this provider: read `conditions`."
                  type: string
                failureMessage:
                  description: "Deprecated, and never set by this provider: read `conditions`."
                  type: string
