apiVersion: kubeadm.k8s.io/v1beta4
kind: ClusterConfiguration
kubernetesVersion: v1.32.4
networking:
  serviceSubnet: 10.112.0.0/16
  dnsDomain: cluster.local
