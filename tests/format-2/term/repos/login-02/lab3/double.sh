#!/bin/sh
read -r number
echo $((2 * number))
