# Run once, in a chroot: the users, each with release 0.1.0 from pipx, and the units that the tests talk to.
echo '/dev/vda / ext4 defaults 0 0' >/etc/fstab
echo guest >/etc/hostname
echo '127.0.0.1 localhost guest' >/etc/hosts
: >/etc/resolv.conf
systemctl mask --quiet apt-daily.timer apt-daily-upgrade.timer e2scrub_reap.service serial-getty@ttyS0.service
mkdir -p /var/log/journal
# Emulation is slow, and more so on a busy host.
echo DefaultTimeoutStartSec=600 | tee -a /etc/systemd/system.conf >>/etc/systemd/user.conf

mkdir -p /root/.ssh
ssh-keygen -q -t ed25519 -N '' -f /root/.ssh/id_ed25519
printf 'StrictHostKeyChecking no\nLogLevel ERROR\nControlMaster auto\nControlPath /run/ssh-%%r\nControlPersist yes\n' >/root/.ssh/config

wheels='env PIP_NO_INDEX=1 PIP_FIND_LINKS=/srv/wheels'
for user in alice bob; do
    useradd --create-home --shell /bin/bash $user
    echo "$user ALL=(ALL) NOPASSWD: ALL" >/etc/sudoers.d/$user
    install -D -o $user -m 600 /root/.ssh/id_ed25519.pub /home/$user/.ssh/authorized_keys
    cat >>/home/$user/.profile <<'END'
export PIP_INDEX_URL=http://127.0.0.1:8080/simple/ NPM_CONFIG_REGISTRY=http://127.0.0.1:8080/npm/
export CONDA_CHANNEL_ALIAS=http://127.0.0.1:8080/conda
END
    # The libraries that the upgrade will bring are set aside, since emulation would take many minutes to unpack them.
    runuser -u $user -- $wheels sh -ec 'cd; pipx install /srv/old/*.whl; pipx uninstall openskilld
        pipx install --python /opt/python/bin/python3 /srv/new/*.whl; pipx runpip openskilld uninstall -y openskilld
        mv .local/pipx/venvs/openskilld unpacked
        pipx install /srv/old/*.whl' >/dev/null
done

for name in shell registries; do
    printf '[Service]\nExecStart=/usr/bin/python3 /srv/guest/%s.py\nRestart=always\n[Install]\nWantedBy=multi-user.target\n' \
        $name >/etc/systemd/system/test-$name.service
    systemctl enable --quiet test-$name.service
done
