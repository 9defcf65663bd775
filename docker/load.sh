#!/bin/sh
# Copies the sample lake to the bucket, and crawls it. It may run again.
set -eu

s3() {
    path=$1
    shift
    curl --fail --silent --output /dev/null --retry 30 --retry-delay 1 --retry-connrefused \
        --aws-sigv4 "aws:amz:$AWS_REGION:s3" --user "$AWS_ACCESS_KEY_ID:$AWS_SECRET_ACCESS_KEY" \
        --header 'x-amz-content-sha256: UNSIGNED-PAYLOAD' "$@" "$AWS_ENDPOINT_URL/$path"
}

s3 lake --head || s3 lake --show-error --request PUT
cd /sample
find . -type f | cut -c 3- | while read -r file; do
    s3 "lake/raw/$(echo "$file" | sed 's/=/%3D/g')" --show-error --upload-file "$file"
done
skep crawl s3://lake/raw --database lake
