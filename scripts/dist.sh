#!/usr/bin/env bash
# dist.sh KILN [DIR]: packs the program as kiln-VERSION.tar.gz and kiln_VERSION_amd64.deb, in dist.
set -euo pipefail
umask 022
kiln=$1 out=${2:-dist}
version=$("$kiln" --version | cut -d' ' -f2)
tree=$out/kiln-$version
SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || date +%s)}
export SOURCE_DATE_EPOCH

# The licence of each conda-forge package that gave the bundle a library, or is linked statically.
gather_licences() {
    local name
    jq -r --args '
        select((.name | IN("cuda-cudart-static", "libblst")) or any(.files[]; IN($ARGS.positional[])))
        | [.name + "-" + .version, .license, .extracted_package_dir] | @tsv' \
        "${@/#*\//lib/}" < <(cat .env/conda-meta/*.json .env-cuda/conda-meta/cuda-*.json) |
        while IFS=$'\t' read -r name licence folder; do
            echo "$name: $licence" >>"$tree/licenses/README"
            [[ ! -d $folder/info/licenses ]] || cp -rL "$folder/info/licenses" "$tree/licenses/$name"
        done
}

make_tarball() {
    scripts/bundle.sh "$tree" "$kiln"
    mkdir -p "$tree"/{etc,licenses,share/man/man1}
    cp -r README.md CHANGELOG.md LICENSE-* docs deploy "$tree/"
    rm -r "$tree/deploy/debian"
    sed 's|^param_cache = .*|param_cache = "/var/lib/kiln/params"|
         s|^# Every value here is the default|# Every value but param_cache is the default|' \
        deploy/kiln.example.toml >"$tree/etc/kiln.toml"
    scripts/man_page.sh "$kiln" | gzip -9n >"$tree/share/man/man1/kiln.1.gz"
    install -Dm644 deploy/kiln.bash "$tree/share/bash-completion/completions/kiln"
    gather_licences "$tree"/lib/*
    chmod -R u+w,go=rX "$tree"
    tar -C "$out" --owner=0 --group=0 --sort=name --mtime="@$SOURCE_DATE_EPOCH" \
        -czf "$tree.tar.gz" "${tree##*/}"
    du -h "$tree.tar.gz"
}

make_deb() {
    local root=$out/debian glibc
    rm -rf "$root"
    mkdir -p "$root"/{etc/kiln,usr/{bin,lib/kiln,share/doc/kiln}}
    cp -r "$tree"/{bin,lib} "$root/usr/lib/kiln/"
    ln -s ../lib/kiln/bin/kiln "$root/usr/bin/kiln"
    cp -r "$tree/share" "$root/usr/"
    cp -r "$tree"/{README.md,CHANGELOG.md,LICENSE-*,licenses,docs,deploy} "$root/usr/share/doc/kiln/"
    cp "$tree/etc/kiln.toml" "$root/etc/kiln/"
    install -Dm644 deploy/kiln.service "$root/lib/systemd/system/kiln.service"
    cp -r deploy/debian "$root/DEBIAN"
    chmod -R go=rX "$root"
    glibc=$(grep -ahoP 'GLIBC_\K2\.\d+' "$tree"/{bin,lib}/* | sort -V | tail -n 1)
    sed -i "s/@VERSION@/$version/; s/@GLIBC@/$glibc/; s/@KIB@/$(du -sk "$root" | cut -f1)/" \
        "$root/DEBIAN/control"
    dpkg-deb --root-owner-group -Zxz --build "$root" "$out" >/dev/null
    rm -r "$root"
    du -h "$out/kiln_${version}_amd64.deb"
}

make_tarball
if command -v dpkg-deb >/dev/null; then make_deb; else echo "no .deb: that needs dpkg-deb" >&2; fi
