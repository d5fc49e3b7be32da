apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.25.0
networking:
  podSubnet: 2001:db8:13:a::/80
  serviceSubnet: 2001:db8:13:b::/108
