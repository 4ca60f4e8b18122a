# Sourced by each step: goes to the checkout, and gives the step a temporary folder, $work.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
checkout=$PWD
data=${VARVE_DATA:-$(dirname "$checkout")/shared/data}
environments=${XDG_CACHE_HOME:-$HOME/.cache}/varve

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# expect WHAT WANTED GOT
expect() {
  [[ $3 == "$2" ]] || fail "$1: wanted $2, but got $3"
  echo "ok: $1: $3"
}

# expect_in FILE TEXT
expect_in() {
  grep -qF -- "$2" "$1" || fail "no \"$2\" in:"$'\n'"$(cat "$1")"
  echo "ok: $2"
}

need_data() {
  [[ -d $data/sp500 ]] || fail "the real files are not in $data. Set VARVE_DATA to their folder."
}

install_spark4() {
  micromamba create "$@" pyspark=4.1.2 papermill ipykernel matplotlib-base
}

# Only spark-submit and the jars are used, so the old NumPy that pyspark 3.5 asks for is left out.
# Even with --no-deps the solver insists on finding it; a package named by its address is not solved.
install_spark3() {
  local address
  address=$(micromamba search --override-channels -c conda-forge pyspark=3.5 | awk '$1 == "URL" { print $2 }')
  micromamba create "$@" python && micromamba install "$@" "$address"
}

# use_spark spark4|spark3: installs that pyspark if it is missing, and sets $spark_submit.
use_spark() {
  local prefix=$environments/$1
  case $1 in
    spark4) SPARK_SCALA_VERSION=2.13 ;;
    spark3) SPARK_SCALA_VERSION=2.12 ;;
  esac
  if [[ ! -x $prefix/bin/spark-submit ]]; then
    command -v micromamba >/dev/null || fail "micromamba must be on PATH, to install pyspark."
    "install_$1" -y -p "$prefix" --override-channels -c conda-forge >"$work/install.log" 2>&1 ||
      fail "pyspark could not be installed: $(tail -n 30 "$work/install.log")"
  fi
  SPARK_HOME=$("$prefix/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/pyspark
  export SPARK_HOME SPARK_SCALA_VERSION PYSPARK_PYTHON=$prefix/bin/python
  export SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost
  spark_submit=$SPARK_HOME/bin/spark-submit
}
