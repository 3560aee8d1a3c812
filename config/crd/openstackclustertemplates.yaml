# Written by `npm run generate`.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: openstackclustertemplates.infrastructure.cluster.x-k8s.io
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
    kind: OpenStackClusterTemplate
    listKind: OpenStackClusterTemplateList
    plural: openstackclustertemplates
    singular: openstackclustertemplate
    shortNames:
      - osct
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
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: What a ClusterClass makes OpenStackClusters from.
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
                template:
                  type: object
                  properties:
                    metadata:
                      description: Metadata for the objects made from this template. Editable.
                      type: object
                      properties:
                        labels:
                          description: Their labels.
                          type: object
                          additionalProperties:
                            type: string
                        annotations:
                          description: Their annotations.
                          type: object
                          additionalProperties:
                            type: string
                    spec:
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
                          description: Credentials for the cluster, and for machines without their own. Editable.
                        managedSubnets:
                          description: Creates a network with these subnets, at most one of each address family, and a router.
                          maxItems: 2
                          type: array
                          items:
                            type: object
                            properties:
                              cidr:
                                type: string
                                minLength: 1
                                maxLength: 64
                                description: The address range, IPv4 or IPv6.
                              dnsNameservers:
                                description: DNS servers that DHCP hands out. Editable.
                                type: array
                                items:
                                  type: string
                              allocationPools:
                                description: "The parts of the range that Neutron hands out. Default: all of it."
                                type: array
                                items:
                                  type: object
                                  properties:
                                    start:
                                      type: string
                                      minLength: 1
                                      description: The first address.
                                    end:
                                      type: string
                                      minLength: 1
                                      description: The last address.
                                  required:
                                    - start
                                    - end
                              ipv6Mode:
                                description: "How machines get their IPv6 addresses: both the address mode and the advertisement mode of the subnet."
                                type: string
                                enum:
                                  - slaac
                                  - dhcpv6-stateless
                                  - dhcpv6-stateful
                            required:
                              - cidr
                            x-kubernetes-validations:
                              - rule: "!has(self.ipv6Mode) || self.cidr.contains(':')"
                                message: ipv6Mode needs an IPv6 cidr
                          x-kubernetes-validations:
                            - rule: size(self) < 2 || self[0].cidr.contains(':') != self[1].cidr.contains(':')
                              message: of two subnets, one must be IPv4 and the other IPv6
                        managedNetwork:
                          description: Settings for the network that `managedSubnets` creates.
                          type: object
                          properties:
                            mtu:
                              description: "The MTU of the managed network. Default: the cloud's."
                              type: integer
                              format: int32
                            enablePortSecurity:
                              description: False turns off security groups and anti-spoofing on the managed network.
                              type: boolean
                          minProperties: 1
                        managedRouter:
                          description: Settings for the router that `managedSubnets` creates.
                          type: object
                          properties:
                            externalIPs:
                              description: The managed router's addresses on the external network.
                              type: array
                              items:
                                type: object
                                properties:
                                  subnet:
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
                                    description: A subnet of the external network.
                                  fixedIP:
                                    description: "The address. Default: a free one."
                                    type: string
                                required:
                                  - subnet
                          minProperties: 1
                        network:
                          description: An existing network to use. A filter may later be replaced by the id that it found.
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
                        subnets:
                          description: "Existing subnets to use. Default: all of the network's. A filter may later be replaced by the id that it found."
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
                        primarySubnet:
                          description: The subnet for new machines and load balancer members, where there are several. Editable.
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
                        failureDomainSubnets:
                          description: The subnet for the machines of each zone, all on the cluster's network. A zone that is not listed gets no machine. Zones may be added.
                          type: array
                          items:
                            type: object
                            properties:
                              failureDomain:
                                type: string
                                minLength: 1
                                description: The zone's name.
                              subnet:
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
                                description: An existing subnet.
                            required:
                              - failureDomain
                              - subnet
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys:
                            - failureDomain
                        router:
                          description: An existing router to use, so that none is created.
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
                        externalNetwork:
                          description: "The network for the router's gateway and for floating IPs. Default: the cloud's only external network."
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
                        enableExternalNetwork:
                          description: "False uses no external network, and so no floating IPs; the API's must be turned off too. Default: true."
                          type: boolean
                        apiServer:
                          description: How the Kubernetes API is reached.
                          type: object
                          properties:
                            port:
                              description: "The API server's port. Default: 6443."
                              type: integer
                              minimum: 0
                              maximum: 65535
                              format: int32
                            enableFloatingIP:
                              description: "False keeps the API on the internal network, with no floating IP. Default: true."
                              type: boolean
                            floatingIP:
                              description: "The floating IP to use. One that exists already is kept when the cluster is deleted. Default: a new one."
                              type: string
                            fixedIP:
                              description: "The API's internal address: that of the load balancer or managed VIP, or else one that you look after."
                              type: string
                            managedLoadBalancer:
                              description: Puts an Octavia load balancer in front of the control plane.
                              type: object
                              properties:
                                enabled:
                                  default: true
                                  description: False is the same as leaving the load balancer out.
                                  type: boolean
                                additionalPorts:
                                  description: Further TCP ports to forward to the control plane. Editable.
                                  type: array
                                  items:
                                    type: integer
                                    format: int32
                                  x-kubernetes-list-type: set
                                allowedCIDRs:
                                  description: "Who may connect, besides the cluster's own subnets, router and bastion. Default: anyone. Editable."
                                  type: array
                                  items:
                                    type: string
                                  x-kubernetes-list-type: set
                                provider:
                                  description: "The Octavia provider, such as `amphora` or `ovn`. Default: the cloud's."
                                  type: string
                                flavor:
                                  description: The name of an Octavia flavor.
                                  type: string
                                availabilityZone:
                                  description: The Octavia availability zone.
                                  type: string
                                network:
                                  description: "The network of the load balancer's address. Default: the cluster's."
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
                                subnets:
                                  description: Subnets of that network. The address comes from the first.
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
                                monitor:
                                  description: How members are probed. Editable.
                                  type: object
                                  properties:
                                    delay:
                                      description: "Seconds between probes. Unset or 0: 10."
                                      type: integer
                                      minimum: 0
                                      format: int32
                                    timeout:
                                      description: "Seconds that a probe may take. Unset or 0: 5."
                                      type: integer
                                      minimum: 0
                                      format: int32
                                    maxRetries:
                                      description: "Good probes before a member takes traffic. Unset or 0: 5."
                                      type: integer
                                      minimum: 0
                                      maximum: 10
                                      format: int32
                                    maxRetriesDown:
                                      description: "Failed probes before a member is taken out. Unset: 3."
                                      type: integer
                                      minimum: 1
                                      maximum: 10
                                      format: int32
                                    readyz:
                                      description: Probes the API's port with an HTTPS request for `/readyz` where the provider supports that. Otherwise a probe only connects.
                                      type: boolean
                                idleTimeoutSeconds:
                                  description: "How long a connection may be silent before it is cut, at most 24 days. Default: Octavia's, usually 50. Editable."
                                  type: integer
                                  minimum: 1
                                  maximum: 2073600
                                  format: int32
                                removeDeletingMembers:
                                  description: Takes a control plane machine out of the pools when its Machine starts deleting, before its API server stops, unless it is the last. Editable.
                                  type: boolean
                            managedVIP:
                              description: Reserves an address for kube-vip or keepalived, and allows it on every control plane port. Not with a load balancer.
                              type: object
                              properties:
                                enabled:
                                  default: true
                                  description: False is the same as leaving the address out.
                                  type: boolean
                        controlPlaneEndpoint:
                          description: Where clients reach the API. The controller fills it in if you do not. Once it has a host it cannot change.
                          type: object
                          properties:
                            host:
                              description: A DNS name or an address.
                              type: string
                              maxLength: 512
                            port:
                              description: The TCP port.
                              type: integer
                              minimum: 0
                              maximum: 65535
                              format: int32
                        managedSecurityGroups:
                          description: Creates security groups for the control plane, the workers and the bastion; `{}` gives the default rules. May be added and edited, but not removed.
                          type: object
                          properties:
                            allowAllInClusterTraffic:
                              default: false
                              description: Admits all traffic between the cluster's machines, where the default admits only what Kubernetes itself needs.
                              type: boolean
                            allowAllOutboundTraffic:
                              description: "False lets machines reach only each other, the Kubernetes API, OpenStack's APIs, the metadata service, DNS and NTP. Default: true."
                              type: boolean
                            outboundCIDRs:
                              description: "Where those of these services are whose addresses the controller does not know, if `allowAllOutboundTraffic` is false. Default: anywhere."
                              type: array
                              items:
                                type: string
                              x-kubernetes-list-type: set
                            apiServerAllowedCIDRs:
                              description: "Who may reach the API's ports on the control plane machines, besides the cluster itself and its load balancer. Default: anyone."
                              type: array
                              items:
                                type: string
                              x-kubernetes-list-type: set
                            clusterNodesSecurityGroupRules:
                              description: Further rules for the control plane and the workers, such as those of the CNI.
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    description: Identifies the rule in this list. Not sent to Neutron.
                                  description:
                                    description: The rule's description in Neutron.
                                    type: string
                                  direction:
                                    type: string
                                    enum:
                                      - ingress
                                      - egress
                                    description: Whether the rule admits traffic to the machine or from it.
                                  etherType:
                                    description: The address family.
                                    type: string
                                    enum:
                                      - IPv4
                                      - IPv6
                                  protocol:
                                    description: "The IP protocol, by name or number. Default: any."
                                    type: string
                                  portRangeMin:
                                    description: The first port, or the ICMP type.
                                    type: integer
                                    format: int32
                                  portRangeMax:
                                    description: The last port, or the ICMP code.
                                    type: integer
                                    format: int32
                                  remoteGroupID:
                                    description: Limits the rule to members of this security group. A rule has at most one kind of remote.
                                    type: string
                                  remoteIPPrefix:
                                    description: Limits the rule to this CIDR.
                                    type: string
                                  remoteManagedGroups:
                                    description: Limits the rule to members of these of the cluster's groups.
                                    type: array
                                    items:
                                      type: string
                                      enum:
                                        - bastion
                                        - controlplane
                                        - worker
                                required:
                                  - name
                                  - direction
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - name
                            controlPlaneNodesSecurityGroupRules:
                              description: Further rules for the control plane.
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    description: Identifies the rule in this list. Not sent to Neutron.
                                  description:
                                    description: The rule's description in Neutron.
                                    type: string
                                  direction:
                                    type: string
                                    enum:
                                      - ingress
                                      - egress
                                    description: Whether the rule admits traffic to the machine or from it.
                                  etherType:
                                    description: The address family.
                                    type: string
                                    enum:
                                      - IPv4
                                      - IPv6
                                  protocol:
                                    description: "The IP protocol, by name or number. Default: any."
                                    type: string
                                  portRangeMin:
                                    description: The first port, or the ICMP type.
                                    type: integer
                                    format: int32
                                  portRangeMax:
                                    description: The last port, or the ICMP code.
                                    type: integer
                                    format: int32
                                  remoteGroupID:
                                    description: Limits the rule to members of this security group. A rule has at most one kind of remote.
                                    type: string
                                  remoteIPPrefix:
                                    description: Limits the rule to this CIDR.
                                    type: string
                                  remoteManagedGroups:
                                    description: Limits the rule to members of these of the cluster's groups.
                                    type: array
                                    items:
                                      type: string
                                      enum:
                                        - bastion
                                        - controlplane
                                        - worker
                                required:
                                  - name
                                  - direction
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - name
                            workerNodesSecurityGroupRules:
                              description: Further rules for the workers.
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    description: Identifies the rule in this list. Not sent to Neutron.
                                  description:
                                    description: The rule's description in Neutron.
                                    type: string
                                  direction:
                                    type: string
                                    enum:
                                      - ingress
                                      - egress
                                    description: Whether the rule admits traffic to the machine or from it.
                                  etherType:
                                    description: The address family.
                                    type: string
                                    enum:
                                      - IPv4
                                      - IPv6
                                  protocol:
                                    description: "The IP protocol, by name or number. Default: any."
                                    type: string
                                  portRangeMin:
                                    description: The first port, or the ICMP type.
                                    type: integer
                                    format: int32
                                  portRangeMax:
                                    description: The last port, or the ICMP code.
                                    type: integer
                                    format: int32
                                  remoteGroupID:
                                    description: Limits the rule to members of this security group. A rule has at most one kind of remote.
                                    type: string
                                  remoteIPPrefix:
                                    description: Limits the rule to this CIDR.
                                    type: string
                                  remoteManagedGroups:
                                    description: Limits the rule to members of these of the cluster's groups.
                                    type: array
                                    items:
                                      type: string
                                      enum:
                                        - bastion
                                        - controlplane
                                        - worker
                                required:
                                  - name
                                  - direction
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - name
                        managedServerGroups:
                          description: Creates server groups that spread new machines over hypervisors. Each may be added later, but not changed or removed.
                          type: object
                          properties:
                            controlPlane:
                              description: One group for the control plane.
                              type: object
                              properties:
                                policy:
                                  type: string
                                  enum:
                                    - anti-affinity
                                    - soft-anti-affinity
                                  description: "`anti-affinity` refuses to put two members on one host; `soft-anti-affinity` avoids it while it can."
                              required:
                                - policy
                            workers:
                              description: One group for each MachineDeployment.
                              type: object
                              properties:
                                policy:
                                  type: string
                                  enum:
                                    - anti-affinity
                                    - soft-anti-affinity
                                  description: "`anti-affinity` refuses to put two members on one host; `soft-anti-affinity` avoids it while it can."
                              required:
                                - policy
                        controlPlaneLiveMigration:
                          description: Live-migrates control plane servers that share a hypervisor, one at a time. It needs the role `manager`. Editable.
                          type: boolean
                        controlPlaneAvailabilityZones:
                          description: "The zones that control plane machines may use. Default: all. Editable."
                          type: array
                          items:
                            type: string
                          x-kubernetes-list-type: set
                        controlPlaneOmitAvailabilityZone:
                          description: Leaves the zones of control plane machines to Nova's scheduler. Editable.
                          type: boolean
                        tags:
                          description: Tags for all of the cluster's resources, servers included. Editable.
                          type: array
                          items:
                            type: string
                          x-kubernetes-list-type: set
                        labelPropagation:
                          description: "Which labels of the Cluster and of this object become tags and metadata. Default: all but those of Cluster API. Editable."
                          type: object
                          properties:
                            enabled:
                              default: true
                              description: False keeps all labels out of the cloud.
                              type: boolean
                            include:
                              description: "Patterns of label keys to copy, in which `*` matches any run of characters. Default: all."
                              type: array
                              items:
                                type: string
                                minLength: 1
                            exclude:
                              description: Patterns of label keys to leave out. Wins over `include`.
                              type: array
                              items:
                                type: string
                                minLength: 1
                            fromMachines:
                              description: Copies each Machine's labels to its server, ports and volumes too. They win over the cluster's.
                              type: boolean
                        labelNodesWithHostID:
                          description: "False keeps the label `topology.openstack.org/host-id` off the Nodes. Default: true. Editable."
                          type: boolean
                        bastion:
                          description: An SSH host with a floating IP, from which the machines can be reached. Editable.
                          type: object
                          properties:
                            enabled:
                              default: true
                              description: False deletes the bastion and keeps its settings.
                              type: boolean
                            spec:
                              description: The bastion's server, described as a machine is.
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
                            availabilityZone:
                              description: The server's zone.
                              type: string
                            floatingIP:
                              description: "The floating IP to use. Default: a new one."
                              type: string
                              format: ipv4
                          x-kubernetes-validations:
                            - rule: "!self.enabled || has(self.spec)"
                              message: spec is needed while the bastion is enabled
                        workloadCloudConfig:
                          description: Writes the Secret `kube-system/cloud-config` in the workload cluster, for OpenStack's cloud controller; `{}` gives the defaults. Editable.
                          type: object
                          properties:
                            credentials:
                              description: "What the workload cluster logs in with. Default: an application credential."
                              type: object
                              properties:
                                type:
                                  default: ApplicationCredential
                                  description: "`ApplicationCredential` creates one for this cluster alone. `Secret` copies those in a Secret of yours. `Identity` copies those of `identityRef`."
                                  type: string
                                  enum:
                                    - ApplicationCredential
                                    - Secret
                                    - Identity
                                name:
                                  description: "For `Secret`: a Secret in this namespace with `clouds.yaml` and, for a private CA, `cacert`."
                                  type: string
                                  minLength: 1
                                cloudName:
                                  description: "For `Secret`: the entry in its `clouds.yaml`."
                                  type: string
                                  minLength: 1
                                roles:
                                  description: "For `ApplicationCredential`: the names of its roles. Default: all that the cluster's own credentials have."
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                  x-kubernetes-list-type: set
                                rotation:
                                  description: "For `ApplicationCredential`: any text, such as a date. A new value has the credential replaced."
                                  type: string
                              x-kubernetes-validations:
                                - rule: "self.type == 'Secret' ? has(self.name) && has(self.cloudName) : !has(self.name) && !has(self.cloudName)"
                                  message: name and cloudName are needed when type is Secret, and not allowed otherwise
                                - rule: self.type == 'ApplicationCredential' || !has(self.roles) && !has(self.rotation)
                                  message: roles and rotation are allowed only when type is ApplicationCredential
                            settings:
                              description: More settings for `cloud.conf`, by section and then by name. They win over ours. In `Global`, only `auth-url` and `os-endpoint-type` may be set.
                              type: object
                              additionalProperties:
                                type: object
                                additionalProperties:
                                  type: string
                        workloadCleanup:
                          description: What becomes of the cloud resources that the workload cluster created, when the cluster is deleted. Editable, also during the deletion.
                          type: object
                          properties:
                            loadBalancers:
                              description: "The load balancers of Services, and their security groups. Default: `Retain`."
                              type: string
                              enum:
                                - Retain
                                - Delete
                            floatingIPs:
                              description: "The floating IPs that were allocated for those load balancers. Default: `Retain`."
                              type: string
                              enum:
                                - Retain
                                - Delete
                            volumes:
                              description: "The volumes of PersistentVolumes, whatever their reclaim policy, and their snapshots. Default: `Retain`."
                              type: string
                              enum:
                                - Retain
                                - Delete
                      required:
                        - identityRef
                      x-kubernetes-validations:
                        - rule: "!has(self.enableExternalNetwork) || self.enableExternalNetwork || has(self.apiServer) && has(self.apiServer.enableFloatingIP) && !self.apiServer.enableFloatingIP"
                          message: apiServer.enableFloatingIP must be false when enableExternalNetwork is false
                        - rule: "!has(self.enableExternalNetwork) || self.enableExternalNetwork || !has(self.bastion) || !has(self.bastion.floatingIP)"
                          message: bastion.floatingIP is not allowed when enableExternalNetwork is false
                        - rule: "!(has(self.apiServer) && has(self.apiServer.managedVIP) && self.apiServer.managedVIP.enabled && has(self.apiServer.managedLoadBalancer) && self.apiServer.managedLoadBalancer.enabled)"
                          message: apiServer.managedVIP and apiServer.managedLoadBalancer cannot both be enabled
                      description: Their spec.
                  required:
                    - spec
                  description: What Cluster API copies.
              required:
                - template
    - name: v1beta1
      served: true
      storage: false
      additionalPrinterColumns:
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
      schema:
        openAPIV3Schema:
          description: What a ClusterClass makes OpenStackClusters from.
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
                template:
                  type: object
                  properties:
                    metadata:
                      description: Metadata for the objects made from this template. Editable.
                      type: object
                      properties:
                        labels:
                          description: Their labels.
                          type: object
                          additionalProperties:
                            type: string
                        annotations:
                          description: Their annotations.
                          type: object
                          additionalProperties:
                            type: string
                    spec:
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
                          description: Credentials for the cluster, and for machines without their own. Editable.
                        managedSubnets:
                          description: Creates a network with these subnets, at most one of each address family, and a router.
                          maxItems: 2
                          type: array
                          items:
                            type: object
                            properties:
                              cidr:
                                type: string
                                minLength: 1
                                maxLength: 64
                                description: The address range, IPv4 or IPv6.
                              dnsNameservers:
                                description: DNS servers that DHCP hands out. Editable.
                                type: array
                                items:
                                  type: string
                              allocationPools:
                                description: "The parts of the range that Neutron hands out. Default: all of it."
                                type: array
                                items:
                                  type: object
                                  properties:
                                    start:
                                      type: string
                                      minLength: 1
                                      description: The first address.
                                    end:
                                      type: string
                                      minLength: 1
                                      description: The last address.
                                  required:
                                    - start
                                    - end
                              ipv6Mode:
                                description: "How machines get their IPv6 addresses: both the address mode and the advertisement mode of the subnet."
                                type: string
                                enum:
                                  - slaac
                                  - dhcpv6-stateless
                                  - dhcpv6-stateful
                            required:
                              - cidr
                            x-kubernetes-validations:
                              - rule: "!has(self.ipv6Mode) || self.cidr.contains(':')"
                                message: ipv6Mode needs an IPv6 cidr
                          x-kubernetes-validations:
                            - rule: size(self) < 2 || self[0].cidr.contains(':') != self[1].cidr.contains(':')
                              message: of two subnets, one must be IPv4 and the other IPv6
                        network:
                          description: An existing network to use. A filter may later be replaced by the id that it found.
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
                        subnets:
                          description: "Existing subnets to use. Default: all of the network's. A filter may later be replaced by the id that it found."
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
                        primarySubnet:
                          description: The subnet for new machines and load balancer members, where there are several. Editable.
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
                        failureDomainSubnets:
                          description: The subnet for the machines of each zone, all on the cluster's network. A zone that is not listed gets no machine. Zones may be added.
                          type: array
                          items:
                            type: object
                            properties:
                              failureDomain:
                                type: string
                                minLength: 1
                                description: The zone's name.
                              subnet:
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
                                description: An existing subnet.
                            required:
                              - failureDomain
                              - subnet
                          x-kubernetes-list-type: map
                          x-kubernetes-list-map-keys:
                            - failureDomain
                        router:
                          description: An existing router to use, so that none is created.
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
                        externalNetwork:
                          description: "The network for the router's gateway and for floating IPs. Default: the cloud's only external network."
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
                        controlPlaneEndpoint:
                          description: Where clients reach the API. The controller fills it in if you do not. Once it has a host it cannot change.
                          type: object
                          properties:
                            host:
                              description: A DNS name or an address.
                              type: string
                              maxLength: 512
                            port:
                              description: The TCP port.
                              type: integer
                              minimum: 0
                              maximum: 65535
                              format: int32
                        managedSecurityGroups:
                          description: Creates security groups for the control plane, the workers and the bastion; `{}` gives the default rules. May be added and edited, but not removed.
                          type: object
                          properties:
                            allowAllInClusterTraffic:
                              default: false
                              description: Admits all traffic between the cluster's machines, where the default admits only what Kubernetes itself needs.
                              type: boolean
                            allowAllOutboundTraffic:
                              description: "False lets machines reach only each other, the Kubernetes API, OpenStack's APIs, the metadata service, DNS and NTP. Default: true."
                              type: boolean
                            outboundCIDRs:
                              description: "Where those of these services are whose addresses the controller does not know, if `allowAllOutboundTraffic` is false. Default: anywhere."
                              type: array
                              items:
                                type: string
                              x-kubernetes-list-type: set
                            apiServerAllowedCIDRs:
                              description: "Who may reach the API's ports on the control plane machines, besides the cluster itself and its load balancer. Default: anyone."
                              type: array
                              items:
                                type: string
                              x-kubernetes-list-type: set
                            controlPlaneNodesSecurityGroupRules:
                              description: Further rules for the control plane.
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    description: Identifies the rule in this list. Not sent to Neutron.
                                  description:
                                    description: The rule's description in Neutron.
                                    type: string
                                  direction:
                                    type: string
                                    enum:
                                      - ingress
                                      - egress
                                    description: Whether the rule admits traffic to the machine or from it.
                                  etherType:
                                    description: The address family.
                                    type: string
                                    enum:
                                      - IPv4
                                      - IPv6
                                  protocol:
                                    description: "The IP protocol, by name or number. Default: any."
                                    type: string
                                  portRangeMin:
                                    description: The first port, or the ICMP type.
                                    type: integer
                                    format: int32
                                  portRangeMax:
                                    description: The last port, or the ICMP code.
                                    type: integer
                                    format: int32
                                  remoteGroupID:
                                    description: Limits the rule to members of this security group. A rule has at most one kind of remote.
                                    type: string
                                  remoteIPPrefix:
                                    description: Limits the rule to this CIDR.
                                    type: string
                                  remoteManagedGroups:
                                    description: Limits the rule to members of these of the cluster's groups.
                                    type: array
                                    items:
                                      type: string
                                      enum:
                                        - bastion
                                        - controlplane
                                        - worker
                                required:
                                  - name
                                  - direction
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - name
                            workerNodesSecurityGroupRules:
                              description: Further rules for the workers.
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    description: Identifies the rule in this list. Not sent to Neutron.
                                  description:
                                    description: The rule's description in Neutron.
                                    type: string
                                  direction:
                                    type: string
                                    enum:
                                      - ingress
                                      - egress
                                    description: Whether the rule admits traffic to the machine or from it.
                                  etherType:
                                    description: The address family.
                                    type: string
                                    enum:
                                      - IPv4
                                      - IPv6
                                  protocol:
                                    description: "The IP protocol, by name or number. Default: any."
                                    type: string
                                  portRangeMin:
                                    description: The first port, or the ICMP type.
                                    type: integer
                                    format: int32
                                  portRangeMax:
                                    description: The last port, or the ICMP code.
                                    type: integer
                                    format: int32
                                  remoteGroupID:
                                    description: Limits the rule to members of this security group. A rule has at most one kind of remote.
                                    type: string
                                  remoteIPPrefix:
                                    description: Limits the rule to this CIDR.
                                    type: string
                                  remoteManagedGroups:
                                    description: Limits the rule to members of these of the cluster's groups.
                                    type: array
                                    items:
                                      type: string
                                      enum:
                                        - bastion
                                        - controlplane
                                        - worker
                                required:
                                  - name
                                  - direction
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - name
                            allNodesSecurityGroupRules:
                              description: Further rules for the control plane and the workers, such as those of the CNI.
                              type: array
                              items:
                                type: object
                                properties:
                                  name:
                                    type: string
                                    description: Identifies the rule in this list. Not sent to Neutron.
                                  description:
                                    description: The rule's description in Neutron.
                                    type: string
                                  direction:
                                    type: string
                                    enum:
                                      - ingress
                                      - egress
                                    description: Whether the rule admits traffic to the machine or from it.
                                  etherType:
                                    description: The address family.
                                    type: string
                                    enum:
                                      - IPv4
                                      - IPv6
                                  protocol:
                                    description: "The IP protocol, by name or number. Default: any."
                                    type: string
                                  portRangeMin:
                                    description: The first port, or the ICMP type.
                                    type: integer
                                    format: int32
                                  portRangeMax:
                                    description: The last port, or the ICMP code.
                                    type: integer
                                    format: int32
                                  remoteGroupID:
                                    description: Limits the rule to members of this security group. A rule has at most one kind of remote.
                                    type: string
                                  remoteIPPrefix:
                                    description: Limits the rule to this CIDR.
                                    type: string
                                  remoteManagedGroups:
                                    description: Limits the rule to members of these of the cluster's groups.
                                    type: array
                                    items:
                                      type: string
                                      enum:
                                        - bastion
                                        - controlplane
                                        - worker
                                required:
                                  - name
                                  - direction
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys:
                                - name
                        managedServerGroups:
                          description: Creates server groups that spread new machines over hypervisors. Each may be added later, but not changed or removed.
                          type: object
                          properties:
                            controlPlane:
                              description: One group for the control plane.
                              type: object
                              properties:
                                policy:
                                  type: string
                                  enum:
                                    - anti-affinity
                                    - soft-anti-affinity
                                  description: "`anti-affinity` refuses to put two members on one host; `soft-anti-affinity` avoids it while it can."
                              required:
                                - policy
                            workers:
                              description: One group for each MachineDeployment.
                              type: object
                              properties:
                                policy:
                                  type: string
                                  enum:
                                    - anti-affinity
                                    - soft-anti-affinity
                                  description: "`anti-affinity` refuses to put two members on one host; `soft-anti-affinity` avoids it while it can."
                              required:
                                - policy
                        controlPlaneLiveMigration:
                          description: Live-migrates control plane servers that share a hypervisor, one at a time. It needs the role `manager`. Editable.
                          type: boolean
                        controlPlaneAvailabilityZones:
                          description: "The zones that control plane machines may use. Default: all. Editable."
                          type: array
                          items:
                            type: string
                          x-kubernetes-list-type: set
                        controlPlaneOmitAvailabilityZone:
                          description: Leaves the zones of control plane machines to Nova's scheduler. Editable.
                          type: boolean
                        tags:
                          description: Tags for all of the cluster's resources, servers included. Editable.
                          type: array
                          items:
                            type: string
                          x-kubernetes-list-type: set
                        labelPropagation:
                          description: "Which labels of the Cluster and of this object become tags and metadata. Default: all but those of Cluster API. Editable."
                          type: object
                          properties:
                            enabled:
                              default: true
                              description: False keeps all labels out of the cloud.
                              type: boolean
                            include:
                              description: "Patterns of label keys to copy, in which `*` matches any run of characters. Default: all."
                              type: array
                              items:
                                type: string
                                minLength: 1
                            exclude:
                              description: Patterns of label keys to leave out. Wins over `include`.
                              type: array
                              items:
                                type: string
                                minLength: 1
                            fromMachines:
                              description: Copies each Machine's labels to its server, ports and volumes too. They win over the cluster's.
                              type: boolean
                        labelNodesWithHostID:
                          description: "False keeps the label `topology.openstack.org/host-id` off the Nodes. Default: true. Editable."
                          type: boolean
                        bastion:
                          description: An SSH host with a floating IP, from which the machines can be reached. Editable.
                          type: object
                          properties:
                            enabled:
                              default: true
                              description: False deletes the bastion and keeps its settings.
                              type: boolean
                            spec:
                              description: The bastion's server, described as a machine is.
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
                            availabilityZone:
                              description: The server's zone.
                              type: string
                            floatingIP:
                              description: "The floating IP to use. Default: a new one."
                              type: string
                              format: ipv4
                          x-kubernetes-validations:
                            - rule: "!self.enabled || has(self.spec)"
                              message: spec is needed while the bastion is enabled
                        workloadCloudConfig:
                          description: Writes the Secret `kube-system/cloud-config` in the workload cluster, for OpenStack's cloud controller; `{}` gives the defaults. Editable.
                          type: object
                          properties:
                            credentials:
                              description: "What the workload cluster logs in with. Default: an application credential."
                              type: object
                              properties:
                                type:
                                  default: ApplicationCredential
                                  description: "`ApplicationCredential` creates one for this cluster alone. `Secret` copies those in a Secret of yours. `Identity` copies those of `identityRef`."
                                  type: string
                                  enum:
                                    - ApplicationCredential
                                    - Secret
                                    - Identity
                                name:
                                  description: "For `Secret`: a Secret in this namespace with `clouds.yaml` and, for a private CA, `cacert`."
                                  type: string
                                  minLength: 1
                                cloudName:
                                  description: "For `Secret`: the entry in its `clouds.yaml`."
                                  type: string
                                  minLength: 1
                                roles:
                                  description: "For `ApplicationCredential`: the names of its roles. Default: all that the cluster's own credentials have."
                                  type: array
                                  items:
                                    type: string
                                    minLength: 1
                                  x-kubernetes-list-type: set
                                rotation:
                                  description: "For `ApplicationCredential`: any text, such as a date. A new value has the credential replaced."
                                  type: string
                              x-kubernetes-validations:
                                - rule: "self.type == 'Secret' ? has(self.name) && has(self.cloudName) : !has(self.name) && !has(self.cloudName)"
                                  message: name and cloudName are needed when type is Secret, and not allowed otherwise
                                - rule: self.type == 'ApplicationCredential' || !has(self.roles) && !has(self.rotation)
                                  message: roles and rotation are allowed only when type is ApplicationCredential
                            settings:
                              description: More settings for `cloud.conf`, by section and then by name. They win over ours. In `Global`, only `auth-url` and `os-endpoint-type` may be set.
                              type: object
                              additionalProperties:
                                type: object
                                additionalProperties:
                                  type: string
                        workloadCleanup:
                          description: What becomes of the cloud resources that the workload cluster created, when the cluster is deleted. Editable, also during the deletion.
                          type: object
                          properties:
                            loadBalancers:
                              description: "The load balancers of Services, and their security groups. Default: `Retain`."
                              type: string
                              enum:
                                - Retain
                                - Delete
                            floatingIPs:
                              description: "The floating IPs that were allocated for those load balancers. Default: `Retain`."
                              type: string
                              enum:
                                - Retain
                                - Delete
                            volumes:
                              description: "The volumes of PersistentVolumes, whatever their reclaim policy, and their snapshots. Default: `Retain`."
                              type: string
                              enum:
                                - Retain
                                - Delete
                        apiServerPort:
                          description: "The API server's port. Default: 6443."
                          type: integer
                          minimum: 0
                          maximum: 65535
                          format: int32
                        apiServerFloatingIP:
                          description: "The floating IP to use. One that exists already is kept when the cluster is deleted. Default: a new one."
                          type: string
                        apiServerFixedIP:
                          description: "The API's internal address: that of the load balancer or managed VIP, or else one that you look after."
                          type: string
                        apiServerLoadBalancer:
                          description: Puts an Octavia load balancer in front of the control plane.
                          type: object
                          properties:
                            enabled:
                              default: true
                              description: False is the same as leaving the load balancer out.
                              type: boolean
                            additionalPorts:
                              description: Further TCP ports to forward to the control plane. Editable.
                              type: array
                              items:
                                type: integer
                                format: int32
                              x-kubernetes-list-type: set
                            allowedCIDRs:
                              description: "Who may connect, besides the cluster's own subnets, router and bastion. Default: anyone. Editable."
                              type: array
                              items:
                                type: string
                              x-kubernetes-list-type: set
                            provider:
                              description: "The Octavia provider, such as `amphora` or `ovn`. Default: the cloud's."
                              type: string
                            flavor:
                              description: The name of an Octavia flavor.
                              type: string
                            availabilityZone:
                              description: The Octavia availability zone.
                              type: string
                            network:
                              description: "The network of the load balancer's address. Default: the cluster's."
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
                            subnets:
                              description: Subnets of that network. The address comes from the first.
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
                            monitor:
                              description: How members are probed. Editable.
                              type: object
                              properties:
                                delay:
                                  description: "Seconds between probes. Unset or 0: 10."
                                  type: integer
                                  minimum: 0
                                  format: int32
                                timeout:
                                  description: "Seconds that a probe may take. Unset or 0: 5."
                                  type: integer
                                  minimum: 0
                                  format: int32
                                maxRetries:
                                  description: "Good probes before a member takes traffic. Unset or 0: 5."
                                  type: integer
                                  minimum: 0
                                  maximum: 10
                                  format: int32
                                maxRetriesDown:
                                  description: "Failed probes before a member is taken out. Unset: 3."
                                  type: integer
                                  minimum: 1
                                  maximum: 10
                                  format: int32
                                readyz:
                                  description: Probes the API's port with an HTTPS request for `/readyz` where the provider supports that. Otherwise a probe only connects.
                                  type: boolean
                            idleTimeoutSeconds:
                              description: "How long a connection may be silent before it is cut, at most 24 days. Default: Octavia's, usually 50. Editable."
                              type: integer
                              minimum: 1
                              maximum: 2073600
                              format: int32
                            removeDeletingMembers:
                              description: Takes a control plane machine out of the pools when its Machine starts deleting, before its API server stops, unless it is the last. Editable.
                              type: boolean
                        apiServerManagedVIP:
                          description: Reserves an address for kube-vip or keepalived, and allows it on every control plane port. Not with a load balancer.
                          type: object
                          properties:
                            enabled:
                              default: true
                              description: False is the same as leaving the address out.
                              type: boolean
                        disableAPIServerFloatingIP:
                          description: True keeps the API on the internal network, with no floating IP.
                          type: boolean
                        disableExternalNetwork:
                          description: True uses no external network, and so no floating IPs; the API's must be turned off too.
                          type: boolean
                        networkMTU:
                          description: "The MTU of the managed network. Default: the cloud's."
                          type: integer
                          format: int32
                        disablePortSecurity:
                          description: True turns off security groups and anti-spoofing on the managed network.
                          type: boolean
                        externalRouterIPs:
                          description: The managed router's addresses on the external network.
                          type: array
                          items:
                            type: object
                            properties:
                              subnet:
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
                                description: A subnet of the external network.
                              fixedIP:
                                description: "The address. Default: a free one."
                                type: string
                            required:
                              - subnet
                      required:
                        - identityRef
                      x-kubernetes-validations:
                        - rule: "!has(self.disableExternalNetwork) || !self.disableExternalNetwork || has(self.disableAPIServerFloatingIP) && self.disableAPIServerFloatingIP"
                          message: disableAPIServerFloatingIP must be true when disableExternalNetwork is true
                        - rule: "!has(self.disableExternalNetwork) || !self.disableExternalNetwork || !has(self.bastion) || !has(self.bastion.floatingIP)"
                          message: bastion.floatingIP is not allowed when disableExternalNetwork is true
                        - rule: "!(has(self.apiServerManagedVIP) && self.apiServerManagedVIP.enabled && has(self.apiServerLoadBalancer) && self.apiServerLoadBalancer.enabled)"
                          message: apiServerManagedVIP and apiServerLoadBalancer cannot both be enabled
                      description: Their spec.
                  required:
                    - spec
                  description: What Cluster API copies.
              required:
                - template
