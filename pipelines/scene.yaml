description: CTPN and a reader on the whole photo, for signs and labels.
extends: default
locate: []
rectify: []
enhance: []
layout: [ctpn, blocks]
