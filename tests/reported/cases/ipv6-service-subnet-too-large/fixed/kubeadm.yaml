apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.24.3
networking:
  podSubnet: 10.233.64.0/18,2001:db8:c400::/56
  serviceSubnet: 10.233.0.0/18,2001:db8:c5::/108
