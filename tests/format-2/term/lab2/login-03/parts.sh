#!/bin/sh
read -r sum
echo $((sum / 2)) $((sum / 2))
