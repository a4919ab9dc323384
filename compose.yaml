# docker compose run --rm --build labkit grade download.zip --out marks
services:
  labkit:
    build: .
    init: true
    network_mode: none
    volumes:
      - ${COURSE:-.}:/course
