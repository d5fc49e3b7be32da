apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.29.6
networking:
  serviceSubnet: 10.96.0.0/22
  podSubnet: 100.64.0.0/10
