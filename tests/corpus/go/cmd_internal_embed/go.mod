module github.com/aluno/soma

go 1.18
