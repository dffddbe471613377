# The build image: glibc and a few links, about 5 MB. It needs no registry and no package mirror.
# tfci makes rootfs.tar from the lock's glibc 2.28 as rootfs.json describes, and mounts the locked
# tools at /opt/tfci, so the image holds nothing that the lock does not pin.
# It imports that archive, with the ENV and CMD lines below; no other instruction has an effect.
# Its /etc/ld.so.cache is empty. NVIDIA's hook enters the driver's libraries there, but before
# version 1.18 only if the file exists.
FROM scratch
ADD rootfs.tar /
ENV PATH=/opt/tfci/bin
CMD ["/bin/bash"]
