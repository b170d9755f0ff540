#!/bin/sh
read -r sum
echo 1 $((sum - 1))
