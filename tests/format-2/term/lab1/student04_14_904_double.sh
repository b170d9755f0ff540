#!/bin/sh
read -r number
echo $((number + 21))
