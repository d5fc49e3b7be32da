apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.34.1
networking:
  serviceSubnet: 10.96.0.0/16
  dnsDomain: cluster.local
